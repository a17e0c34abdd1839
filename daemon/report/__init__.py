"""What hamkeep mails to its user: the weekly report, the daily digest and urgent notices.

`schedule` says what is due. `contents` gathers it, with figures from `counting`; `sections` and
`render` put it into words and pages; `mail` wraps it, and `delivery` sends it once.
The resident daemon imports only `schedule` and `timetable`.
"""
