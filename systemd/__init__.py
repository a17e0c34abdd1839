"""The systemd units and their installation."""
