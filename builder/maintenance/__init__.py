"""Looking after the data: backups, and removing old runs."""
