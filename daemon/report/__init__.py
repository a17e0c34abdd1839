"""What hamkeep mails: the weekly report, the daily digest, notices and the keeper's summary.

`schedule` says what is due, and `routes` where it goes. `contents` and `summary` gather it, with
figures from `counting` and `estimates`. `sections`, `listings` and `problems` put it into words,
and `render` into pages. `mail` makes a message of it, and `delivery` sends that once.
The resident daemon imports only `schedule`, `routes` and `timetable`.
"""
