"""A private Cyrus, the server that Fastmail builds on."""

import grp

from tests.support.process import UNPACKED, ServerProcess, environment_for, why_not_unpacked
from tests.support.user import SEEN, USUAL_FOLDERS, appendable

ROOT = UNPACKED / "cyrus"
PROGRAMS = ROOT / "usr/lib/cyrus/bin"

SETTINGS = """\
configdirectory: {folder}/conf
defaultpartition: default
partition-default: {folder}/spool
sievedir: {folder}/sieve
idlesocket: {folder}/conf/socket/idle
cyrus_user: {owner}
cyrus_group: {group}
servername: localhost
allowplaintext: yes
sasl_mech_list: PLAIN LOGIN
sasl_pwcheck_method: auxprop
sasl_auxprop_plugin: sasldb
sasl_sasldb_path: {folder}/sasldb2
failedloginpause: 0
virtdomains: userid
altnamespace: yes
unixhierarchysep: yes
autocreate_quota: 0
specialuse_protect: none
delete_mode: immediate
"""
SERVICES = """\
START {{
  recover cmd="{programs}/ctl_cyrusdb -C {folder}/imapd.conf -r"
}}
SERVICES {{
  imap cmd="{programs}/imapd -C {folder}/imapd.conf" listen="{host}:{port}" proto="tcp4" prefork=1
}}
DAEMON {{
  idled cmd="{programs}/idled -C {folder}/imapd.conf"
}}
"""


class Cyrus(ServerProcess):
    """Its APPEND refuses NULs, bare line feeds and the "From " lines of an mbox."""

    can_renumber_inbox = False  # Cyrus 3.6 crashes on renaming it.

    @staticmethod
    def why_unavailable():
        return why_not_unpacked(ROOT)

    def prepare(self):
        plugins = ":".join(map(str, ROOT.glob("usr/lib/*/sasl2")))
        self.environment = environment_for(ROOT) | {"SASL_PATH": plugins}
        self.make_folders("conf", "conf/db", "conf/socket", "conf/proc", "conf/lock")
        self.make_folders("spool", "sieve")

    def command(self):
        values = {
            "folder": self.folder,
            "programs": PROGRAMS,
            "host": self.host,
            "port": self.port,
            "owner": self.owner.pw_name,
            "group": grp.getgrgid(self.owner.pw_gid).gr_name,
        }
        settings = self.write("imapd.conf", SETTINGS.format(**values))
        services = self.write("cyrus.conf", SERVICES.format(**values))
        return [PROGRAMS / "master", "-C", settings, "-M", services, "-p", self.folder / "pid"]

    def add_user(self, username, password):
        name, _, domain = username.partition("@")
        database = self.folder / "sasldb2"
        tool = [ROOT / "usr/sbin/saslpasswd2", "-p", "-c", "-f", database]
        self.run_tool(*tool, "-u", domain or "localhost", name, input=password)

    def fill(self, user, folder, messages, *, seen=True):
        user.deliver_all(map(appendable, messages), folder, flags=[SEEN] * seen)

    def create_folder(self, user, name):
        use = rf" (USE (\{name}))" if name in USUAL_FOLDERS else ""
        assert user.imap._imap.create(f'"{name}"{use}')[0] == "OK"

    def renumber(self, user, folder):
        user.create_folder("Renumbering")
        user.move_all(folder, "Renumbering")
        user.delete_folder(folder)
        self.create_folder(user, folder)
        user.move_all("Renumbering", folder)
        user.delete_folder("Renumbering")
