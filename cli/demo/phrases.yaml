# What the made-up mail is written from. In any text, {a|b} is one of a and b, $name is one of
# that slot's words, $link is a link to the sender's site, and # is a digit.
#
# A message comes from one of its topic's roles at one of its domains, and has one subject, a few
# sentences and the closing. html_share of them have an HTML part. authentication is what SPF,
# DKIM and DMARC gave (default: pass), and is_list adds a mailing list's headers.

slots:
  day: Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday
  month: January|February|March|April|May|June|July|August|September|October|November|December
  paper: budget|roadmap|agenda|contract draft|slide deck|test plan|rota|survey|style guide|forecast
  team: design|finance|support|legal|research|facilities|editorial|platform|training
  part: parser|scheduler|cache|installer|exporter|query planner|logger|test runner|indexer
  food: soup|bread|apple cake|lentil stew|salad|dumplings|flapjacks|risotto|plum jam
  place: library|harbour|allotment|village hall|station|old mill|park|museum|boathouse|market
  item: kettle|desk lamp|raincoat|bicycle pump|notebook|tent|bookshelf|frying pan|rucksack
  hurry: Act now|Do not delay|Hurry|Last chance|Respond immediately|Limited time|Urgent|Today only
  wow: amazing|incredible|exclusive|unbeatable|guaranteed|revolutionary|secret|risk-free|VIP
  prize: cash prize|gift card|luxury cruise|smartphone|jackpot|shopping voucher|sports car|bonus
  pill: diet pills|m1racle drops|v1tamins|herbal boosters|fat burners|hair tonic|sleep gummies
  coin: bitcoin|crypto|forex|penny stocks|gold futures|tokens|binary options
  shady: lucky|mega|best|prime|fast|top|ultra|secure|global|direct|royal|instant

ham:
  work:
    roles: [office, projects, planning, accounts, $team]
    domains: ["{studio|workshop|institute|press|cooperative}.example", example.com]
    html_share: 0.2
    subjects: ["{Re: |}Notes on the $paper", "$day's $team meeting", "{Re: |}The $paper for $month"]
    closing: "{Thanks|Best wishes|Talk soon},\nthe $team team"
    sentences:
      - I {read|went through|skimmed} the $paper on $day and left {a few|two|some} comments.
      - Could we {move|shorten|skip} the $team meeting on $day, since room 1# is taken?
      - The $team group {wants|needs|asked for} the $paper before 1# $month.
      - "Section # of the $paper still {quotes|uses|shows} the figures from $month."
      - We {agreed|decided|thought} that $team should {own|review|finish} the $paper.
      - I am {away|travelling|at home} on $day, so ask $team about the $paper.
      - The {minutes|notes|actions} from $day are in the $team folder, beside the $paper.
      - "Does {half past|a quarter to|ten past} # on $day suit {everyone|you both|the others}?"
      - Our new colleague {joins|visits|shadows} $team in $month and will need a {desk|laptop|key}.
      - Thanks for {checking|tidying|updating} the $paper; page 2# reads {better|well|clearly} now.
  software:
    roles: [developers, maintainers, releases, reviews]
    domains: ["lists.{compiler|toolkit|database|editor|mapping}.example"]
    html_share: 0
    is_list: true
    subjects: ["{Re: |}[dev] $part fails on #.#", "[dev] Patch for the $part", "[dev] Release #.#"]
    closing: "The {thread|patch|log} is at $link"
    sentences:
      - The $part {crashes|hangs|warns} when the $part returns an empty {list|string|table}.
      - I {bisected|traced|narrowed} it to change 4### in the $part, merged on $day.
      - "This patch {renames|removes|splits} the old $part and adds # tests."
      - "Version #.# {builds|passes|runs} here, apart from the $part on {ARM|BSD|Windows}."
      - Should the $part {retry|raise|log}, or leave that to the $part?
      - The {docs|comments|examples} for the $part have been out of date since $month.
      - "With the $part {off|patched|rebuilt}, the benchmark takes ## seconds."
      - We {plan|hope|mean} to tag a release on $day if the $part is {fixed|stable|reviewed}.
      - Line 3## of the $part {holds|takes|leaks} a lock that the $part also wants.
      - Could {somebody|a maintainer|the author} review the $part branch before $month?
  friends:
    roles: [family, neighbours, choir, bookclub, walkers]
    domains: ["{home|cottage|riverside|hillside|orchard}.example", example.net]
    html_share: 0.2
    subjects: ["{Re: |}{Lunch|Dinner|A walk} on $day?", "Photos from the $place", "Plans for $month"]
    closing: "{Love|See you soon|Take care},\n{all of us|everyone here|your neighbours}"
    sentences:
      - "Shall we {meet|wait|gather} at the $place on $day, around #?"
      - I {made|tried|burnt} your $food on $day, and the children {loved|finished|ignored} it.
      - We {walked|cycled|drove} from the $place to the $place before the rain came.
      - You left your $item {here|in the car|at the door}; I can bring it on $day.
      - The {garden|roof|kitchen} should be done by $month, {weather|builders|time} permitting.
      - If you bring {some|the|a little} $food, we will {make|fetch|see to} the $food.
      - "Our train {gets in|leaves|is due} at #.1# on $day, so no need to cook."
      - It was {lovely|good|such fun} to see you at the $place in $month.
      - May we borrow {a|your|the spare} $item for the {trip|weekend|holiday} in $month?
      - The {dog|cat|baby} is {better|asleep|thriving} and has discovered the $item.
  orders:
    roles: [orders, receipts, delivery, service]
    domains: ["{hardware|bookshop|outfitters|grocer|homeware}.example"]
    html_share: 0.8
    subjects: ["Order 7#### has {shipped|arrived}", "Receipt for your $item", "Delivery on $day"]
    closing: "Order details: $link"
    sentences:
      - We {packed|posted|dispatched} your $item on $day as parcel 8#####.
      - "The $item came to ##.#0, {including|before|with} {tax|postage|packing}."
      - "The {courier|driver|van} expects to call on $day between # and 1#."
      - You can {collect|exchange|return} the $item at our shop by the $place.
      - The $item is {out of stock|delayed|being made} and will follow in $month.
      - Keep receipt 5#### for the {warranty|guarantee|repair} of your $item.
      - "We {refunded|credited|repaid} ##.#0 for the $item that came back on $day."
      - The {manual|care label|parts list} for the $item is in the {box|lid|envelope}.
      - Our {counter|workshop|warehouse} is closed on $day 1# $month for stocktaking.
      - As you asked, the $item will be left {next door|in the porch|at reception}.
  newsletter:
    roles: [newsletter, secretary, events, volunteers]
    domains: ["{library|museum|school|rowing|gardeners}.example"]
    html_share: 0.7
    is_list: true
    subjects: ["News for $month", "$day at the $place", "Volunteers for 1# $month"]
    closing: "You {joined|chose} this list as a member. To leave it: $link"
    sentences:
      - "The {talk|workshop|concert} at the $place begins at # on $day."
      - "Thanks to the ## {members|volunteers|parents} who {cleared|painted|tidied} the $place."
      - The committee {meets|reports|votes} on 2# $month about the $paper.
      - There will be $food and $food {afterwards|at noon|in the interval}.
      - From $month the $place {opens|closes|is staffed} an hour later each $day.
      - A $item was {found|left|handed in} at the $place last $day.
      - Our $month {exhibition|lecture|outing} looks at the history of the $place.
      - "We still need # {stewards|drivers|readers} for $day {morning|afternoon|evening}."
      - The {path|car park|footbridge} by the $place is shut until $month.
      - This month's recipe is $food, from the {archive|cafe|cookery class} at the $place.

spam:
  prizes:
    roles: [winner, claims, rewards, "promo###"]
    domains: ["$shady-{prizes|draw|lotto}##.example"]
    html_share: 0.8
    authentication: "{none|none|fail|pass}"
    subjects: ["You WON a $prize!!!", "$hurry: claim your $prize", "Congratulations, winner ####"]
    closing: "$hurry! CLICK HERE: $link"
    sentences: &prizes
      - CONGRATULATIONS, you have been {selected|chosen|picked} for our $wow $prize!
      - Claim your FREE $prize {worth|valued at|of} $##,000 {now|today|instantly}!
      - "$hurry, this $wow offer expires in ## {minutes|hours|seconds}!"
      - Your lucky {number|ticket|code} 9##### has WON the $wow $prize!
      - No {purchase|credit card|catch}, just a 100% FREE $prize for {you|winners|members}!
      - "Only # {winners|prizes|spots} remain, so {click|register|confirm} to get the $prize!"
      - Send a {tiny|small|one-time} fee of $## to {unlock|release|receive} your $prize.
      - $hurry or your $prize goes to {another|the next|a different} winner!
      - Spin the $wow wheel and {win|grab|score} a $prize plus $### CASH!
      - "Over ##,000 {lucky|happy|delighted} winners already got their $wow $prize!"
  pills:
    roles: [pharmacy, health, offers, "sales##"]
    domains: ["$shady-{meds|rx|slim}##.example"]
    html_share: 0.6
    authentication: "{none|none|fail|pass}"
    subjects: ["#0% OFF $pill", "$hurry: $wow $pill", "Lose ## pounds with $pill!"]
    closing: "{ORDER|BUY|SAVE} NOW: $link"
    sentences:
      - "Buy $wow $pill at #0% {off|discount|savings}, no prescription needed!"
      - "Lose ## pounds in # {days|nights|weeks} with our $wow $pill!"
      - Doctors {hate|hide|fear} these $wow $pill, and you will see why!
      - FREE {discreet|overnight|worldwide} shipping on $pill and $pill!
      - "$hurry, only ## {bottles|packs|samples} of $pill are left!"
      - "Feel ## years younger, {garanteed|guaranted|guaranteed}, with $wow $pill!"
      - The {cheapest|lowest|best} prices online for $pill, from $#.99!
      - "Get # FREE {bottles|packs|samples} of $pill with every $wow purchase!"
      - No {diet|exercise|side effects}, just $wow results from $pill!
      - "Join ##,000 {satisfied|thrilled|loyal} customers who swear by $pill!"
  phishing:
    roles: [security, verify, no-reply, alerts]
    domains: ["$shady-{login|verify|account}##.example"]
    html_share: 0.9
    authentication: "{none|fail|fail|pass}"
    subjects: ["$hurry: account {suspended|locked}", "Verify your {password|identity} in ## hours"]
    closing: "{Verify|Login|Confirm} immediately: $link"
    sentences:
      - Dear {customer|user|account holder}, your {acount|mailbox|wallet} has been suspended.
      - "We detected {unusual|suspicious|unauthorised} {activity|logins|payments} from # devices."
      - $hurry and {verify|confirm|validate} your {password|identity|card number}.
      - "Failure to {comply|respond|verify} within ## hours means permanent {closure|deletion}."
      - A payment of $### was {blocked|declined|flagged} under security case 6#####.
      - Kindly {update|re-enter|submit} your {billing|banking|login} informations.
      - "Your {password|access|subscription} expires in # hours unless you {click|login|renew}."
      - This is the {final|last|third} {warning|notice|alert} from the security department.
      - To {restore|unlock|reactivate} access, enter your {PIN|passcode|credentials} below.
      - "You have ## {pending|undelivered|quarantined} {messages|transfers|refunds} on hold."
  money:
    roles: [invest, profits, funds, "agent##"]
    domains: ["$shady-{wealth|capital|trading}##.example"]
    html_share: 0.3
    authentication: "{none|none|fail|pass}"
    subjects: ["Earn $#,000 a day with $coin", "$hurry: $wow profits", "CONFIDENTIAL proposal ###"]
    closing: "{Get rich|Start earning|Claim your share} now: $link"
    sentences:
      - Earn $#,000 {daily|weekly|overnight} from home with $wow $coin!
      - "Our $wow robot {doubles|triples|multiplies} your $coin in # days!"
      - I seek your {urgent|confidential|kind} assistance to transfer $## million.
      - "You will {recieve|keep|earn} #0% of the {funds|inheritance|fortune} as beneficiary."
      - "$hurry, $coin will {explode|soar|skyrocket} by #00%!"
      - Deposit only $### and {withdraw|enjoy|collect} $wow profits {forever|instantly}!
      - You are pre-approved for a $##,000 {loan|advance|credit line}, bad credit OK!
      - Kindly {send|forward|provide} your bank details for this $wow transaction.
      - Millionaires {hide|use|love} this $wow $coin {trick|loophole|system}!
      - Quit your job and {make|bank|pocket} $##,000 with $coin, no experience needed!

spammy_ham:
  raffle:
    roles: [raffle]
    domains: [lucky-summer-fair.example]
    html_share: 1
    authentication: none
    subjects: ["You WON a $prize in the fair's raffle!!!"]
    closing: "$hurry! CLICK HERE to claim it: $link"
    sentences: *prizes

hammy_spam:
  pitch:
    roles: [projects, planning]
    domains: ["{consulting|partners|advisers}.example"]
    html_share: 0
    subjects: ["Re: Notes on the $paper"]
    closing: "Thanks,\nthe $team team"
    sentences:
      - I went through your $paper on $day and left a few comments.
      - Could we meet on $day, so that I can show $team what our agency does?
      - We agreed that $team should review the $paper before 1# $month.
      - Our consultants could finish the $paper for your $team group by $month.
      - The notes from $day are in the folder, beside our rates.
      - "Does half past # on $day suit you, or should I ask $team?"
