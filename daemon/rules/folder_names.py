"""What providers and clients call the special folders, in lower case and in order of preference."""

from hamkeep.daemon.records.folders import Role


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
    """Drafts, Draft, Templates, Outbox, Postausgang, Boîte d'envoi, Bandeja de salida,
    Posta in uscita, Caixa de saída, Postvak UIT, Utkorg, Исходящие, 送信トレイ, 发件箱,
    Entwürfe, Brouillons, Borradores, Bozze, Rascunhos, Concepten, Utkast, Szkice, Черновики,
    下書き, 草稿, 草稿箱, 임시보관함"""
)

# Exchange shows these over IMAP, in the mailbox's language, though they hold no mail.
CALENDAR = _names(
    """Calendar, Kalender, Calendrier, Calendario, Calendário, Calendari, Agenda, Kalenteri,
    Kalendarz, Kalendář, Kalendár, Kalendar, Koledar, Naptár, Takvim, Kalendorius, Kalendārs,
    Dagbók, Calendr, Egutegia, Kalendaryo, Lịch, Календарь, Календар, Ημερολόγιο, לוח שנה, التقويم,
    تقویم, कैलेंडर, ปฏิทิน, 予定表, カレンダー, 日历, 行事曆, 일정"""
)
CONTACTS = _names(
    """Contacts, Kontakte, Contactos, Contatti, Contatos, Contactes, Contactpersonen, Kontakter,
    Kontaktpersoner, Yhteystiedot, Kontakty, Kontakti, Kontaktid, Kontaktai, Kontaktpersonas, Stiki,
    Névjegyek, Névjegyalbum, Partnerek, Kişiler, Persoane de contact, Contacte, Tengiliðir,
    Cysylltiadau, Kontaktuak, Kontak, Kenalan, Danh bạ, Liên hệ, Контакты, Контакти, Επαφές,
    אנשי קשר, جهات الاتصال, مخاطبین, संपर्क, ที่ติดต่อ, 連絡先, 联系人, 連絡人, 연락처"""
)
OTHER_GROUPWARE = _names(
    """Tasks, Aufgaben, Tâches, Tareas, Attività, Tarefas, Tasques, Taken, Uppgifter, Oppgaver,
    Opgaver, Tehtävät, Zadania, Úkoly, Úlohy, Zadaci, Opravila, Feladatok, Görevler, Activități,
    Tugas, Nhiệm vụ, Задачи, Завдання, Εργασίες, משימות, المهام, งาน, タスク, 仕事, 任务, 工作,
    작업,
    Notes, Notizen, Notas, Note, Anotações, Notities, Anteckningar, Notater, Noter, Muistiinpanot,
    Muistilaput, Notatki, Poznámky, Bilješke, Feljegyzések, Notlar, Catatan, Ghi chú, Заметки,
    Нотатки, Бележки, Σημειώσεις, פתקים, הערות, الملاحظات, บันทึกย่อ, メモ, 便笺, 記事, 메모,
    Journal, Diario, Diário, Logboek, Dagboek, Logg, Päivyri, Dziennik, Deník, Denník, Dnevnik,
    Napló, Günlük, Jurnal, Дневник, Журнал, Χρονικό, יומן, دفتر اليومية, ジャーナル, 履歴, 日记,
    日誌, 업무 일지,
    Sync Issues, Synchronisierungsprobleme, Problèmes de synchronisation,
    Problemas de sincronización, Problemi di sincronizzazione, Problemas de Sincronização,
    Synchronisatieproblemen, Synkroniseringsproblem, Synkroniseringsfeil, Synkroniseringsfejl,
    Synkroniseringsproblemer, Synkronointiongelmat, Problemy z synchronizacją,
    Problémy se synchronizací, Potíže se synchronizací, Szinkronizálási problémák,
    Eşitleme Sorunlar\u0131, Probleme de sincronizare, Ошибки синхронизации,
    Проблеми синхронізації,
    Θέματα συγχρονισμού, Ζητήματα συγχρονισμού, בעיות סינכרון, مشاكل المزامنة, 同期の問題,
    同期の失敗, 同步问题, 同步問題, 동기화 문제,
    Conversation History, Verlauf der Unterhaltung, Unterhaltungsverlauf,
    Historique des conversations, Historial de conversaciones, Cronologia conversazioni,
    Histórico de Conversa, Gespreksgeschiedenis, RSS Feeds, RSS-Feeds, Flux RSS, Fuentes RSS"""
)
