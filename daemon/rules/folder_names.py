"""What providers and clients call the special folders, in lower case and in order of preference."""

from hamkeep.daemon.records import Role


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip().casefold() for name in text.split(","))


WELL_KNOWN: dict[Role, tuple[str, ...]] = {
    "junk": _names(
        """Junk, Spam, Junk Email, Junk E-mail, Junk Mail, Junk-E-Mail,
        Spamverdacht, Unerwünscht, Courrier indésirable, Indésirables, Pourriel,
        Correo no deseado, No deseado, Posta indesiderata, Indesiderata, Lixo eletrônico,
        Lixo Electrónico, Ongewenste e-mail, Ongewenst, Skräppost, Søppelpost, Uønsket post,
        Uønsket mail, Roskaposti, Wiadomości-śmieci, Nevyžádaná pošta, Levélszemét,
        Gereksiz, Önemsiz, Спам, Нежелательная почта, Ανεπιθύμητα, 迷惑メール, 垃圾邮件,
        垃圾郵件, 垃圾箱, 스팸메일함, 정크 메일"""
    ),
    "trash": _names(
        """Trash, Bin, Deleted, Deleted Items, Deleted Messages, Papierkorb, Gelöscht,
        Gelöschte Elemente, Gelöschte Objekte, Corbeille, Éléments supprimés, Papelera,
        Elementos eliminados, Cestino, Posta eliminata, Lixeira, Itens excluídos, Prullenbak,
        Verwijderde items, Papperskorgen, Papirkurv, Roskakori, Kosz, Koš, Корзина, Удаленные,
        Удалённые, ゴミ箱, ごみ箱, 削除済みアイテム, 已删除, 已删除邮件, 垃圾桶, 휴지통"""
    ),
    "sent": _names(
        """Sent, Sent Items, Sent Mail, Sent Messages, Sent-Mail, Gesendet, Gesendete Elemente,
        Gesendete Objekte, Envoyés, Éléments envoyés, Messages envoyés, Enviados, Enviadas,
        Elementos enviados, Itens enviados, Inviati, Posta inviata, Verzonden, Verzonden items,
        Skickat, Sendt, Lähetetyt, Wysłane, Odeslané, Отправленные, 送信済み, 送信済みアイテム,
        已发送, 已发送邮件, 寄件備份, 보낸편지함"""
    ),
    "archive": _names(
        "Archive, Archives, Archiv, Archivo, Archivio, Arquivo, Archief, Arkiv, Архив, アーカイブ"
    ),
    "all": _names("All Mail"),
}

# Junk at Yahoo and AOL, but elsewhere just as likely a folder for newsletters.
JUNK_FOR_WANT_OF_ANOTHER = _names("Bulk, Bulk Mail")

NEVER_READ = _names(
    """Drafts, Draft, Templates, Outbox,
    Entwürfe, Brouillons, Borradores, Bozze, Rascunhos, Concepten, Utkast, Szkice, Черновики,
    下書き, 草稿, 草稿箱, 임시보관함"""
)

# Exchange shows these over IMAP, though they hold no mail.
GROUPWARE = _names("Calendar, Contacts, Journal, Notes, Tasks, Sync Issues")
