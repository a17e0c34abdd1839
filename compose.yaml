# An example for Docker or Podman; see docs/containers.md.
services:
  hamkeep:
    build:
      context: .
      dockerfile: Containerfile
    restart: unless-stopped
    user: "1000:1000" # Any uid will do. Choose the owner of ./settings and the password file.
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      TZ: UTC # For the log and the report.
    volumes:
      # The folder that holds config.yaml. A mount of the file alone would not follow edits.
      - ./settings:/etc/hamkeep
      - state:/var/lib/hamkeep
    secrets: [mail_password] # In the config: `password_file: /run/secrets/mail_password`.
    healthcheck:
      test: hamkeep status >/dev/null
      interval: 2m
      timeout: 1m
      start_period: 5m

volumes:
  state:

secrets:
  mail_password:
    file: ./mail.password
