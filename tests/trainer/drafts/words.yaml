# What the drafts' {slots} are filled with.
thing: [linen shirt, cast iron pan, desk lamp, running shoes, wool blanket, phone case, coffee beans,
  garden hose, rain jacket, board game, face cream, dog bed, notebook set, headphones, bath towels,
  water bottle, picture frame, cordless drill, yoga mat, olive oil]
ding: [Wanderschuhe, Kaffeemühle, Bettwäsche, Akkuschrauber, Regenjacke, Kochtopf, Fahrradlampe,
  Bilderbuch, Gartenschere, Kopfhörer, Wolldecke, Teekanne, Rucksack, Druckerpatrone]
percent: [10%, 15%, 20%, 30%, 50%]
verein: [Turnverein Aubach, Gartenfreunde Nord, Kita Regenbogen, Musikschule Lindental,
  Ruderclub Altmühl, Nachbarschaftshilfe West]
# A shop's name is one word of each list.
shop names:
  en: [[Maple, Harbor, Copper, Willow, Urban, Little, North, Bright, Stone, Clover],
    [Goods, Supply, Market, Outfitters, Home, Kitchen, Studio, Direct]]
  de: [[Alpen, Nordlicht, Linden, Stadt, Sonnen, Rhein, Wald, Hanse],
    [Versand, Kontor, Markt, Laden, Werk]]
footer:
  en: You receive this email because you are a customer of ours. Questions? Visit our help centre.
    All rights reserved. Privacy policy. Unsubscribe
  de: Sie erhalten diese E-Mail, weil Sie bei uns angemeldet sind. Impressum. Datenschutz.
    Sitz der Gesellschaft und Registergericht Musterstadt. Abmelden
