# A config that shows most keys. `hamkeep init` writes a shorter one for you.
# Paths are taken from this file's folder, and ~ is your home.

accounts:
  # All that an account needs: its address, and a way to get the password.
  - username: me@example.org
    password_file: me.password

  - name: work                     # names it in commands, and its state folder
    username: office
    host: imap.example.com
    port: 143
    security: starttls             # or tls; none is for loopback only
    ca_file: example-ca.pem        # for a self-signed server
    password_command: pass show mail/work
    addresses: [office@example.com, sales@example.com]
    dry_run: true                  # record verdicts, move nothing
    folders:
      junk: Bulk                   # only where hamkeep does not find it by itself
      filter: [Orders]             # filtered besides the inbox
      ignore: [Private]            # never read

  - name: school                   # run `hamkeep login` once
    username: student@school.example
    host: outlook.office365.com
    oauth:
      client_id: 00000000-0000-0000-0000-000000000000

target_precision: 0.99             # at least this share of what is moved should be spam
max_ham_loss: 0.001                # at most this share of good mail should be moved

allow: [billing@example.net, school.example]
block: [offers.example]

report:
  day: mon
  time: 08:00
  timezone: Europe/Berlin
  # Without smtp, the report is put in the inbox over IMAP.
  # smtp:
  #   host: smtp.example.org
  #   username: me@example.org
  #   password_file: me.password
