"""The config file, secrets and provider presets."""
