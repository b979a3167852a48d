"""The Celery worker: it runs units, advances plans and recovers lost work."""
