from lacis_cli.main import main

main()
