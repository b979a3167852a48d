"""Pictures and reports. A kind of result has a module of its own name here, which holds its `GALLERY`."""
