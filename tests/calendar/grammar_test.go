package calendar_test

var topics = []string{"input", "spaninput", "arithmetic", "fields", "zones", "printing", "reading", "numbers", "unnumbers"}

// grammar separates a rule's alternatives by bars and line breaks.
var grammar = map[string]string{
	"settings": `SET TimeZone = '<setting>'; SET DateStyle = '<style>, <order>'; SET IntervalStyle = <spanstyle>`,
	"setting":  `<zone>|<zone>|<zone>|UTC|<-12..12>|5.5|interval ''-3:30''`,
	"zone": `America/New_York|europe/london|Australia/Lord_Howe|Asia/Kolkata|Pacific/Apia|America/Sao_Paulo|Europe/Dublin
Europe/Moscow|Asia/Kathmandu|America/St_Johns|Etc/GMT+5|UTC+3|+05:30|abc5xyz|CET-1CEST,M3.5.0,M10.5.0/3|AAA-10BBB,J280,95/3`,
	"abbreviation": `EST|pdt|MSK|Z|utc|IST|LMT|CEST|BST|VET|LHDT|NZDT`,
	"style":        `ISO|ISO|SQL|Postgres|German`,
	"order":        `MDY|DMY|YMD`,
	"spanstyle":    `postgres|postgres|postgres_verbose|sql_standard|iso_8601`,

	"year":     `<1970..2040>|<1970..2040>|<1800..2600>|<0001..9999>`,
	"day":      `<year>-<01..12>-<01..28>|<year>-<01..12>-<28..30>|2024-03-<09..11>|2024-11-03|2024-10-27|2024-03-31|2011-12-<29..31>|2018-11-04`,
	"clock":    `<00..23>:<00..59>:<00..59><fraction>|0<0..3>:<00..59>|<00..23>:<00..59>|24:00:00|23:59:60`,
	"fraction": `||.<0..9>|.<000..999>|.<000000..999999>|.<0000000..9999999>`,
	"offset":   `+<00..14>|-<00..16>:<00..59>|+<0000..1230>|-<0..9>|+05:30:15`,
	"era":      `||||||| BC`,
	"moment": `<day> <clock><era>|<day> <clock>|<day> <clock>|<day>T<clock><offset>|<day> <clock>|<day> <clock>
<day><era>|<extreme>`,
	"extreme": `infinity|-infinity|epoch|294276-12-<29..31> <clock>|4714-11-<24..26> <clock> BC|<10000..290000>-07-01|0001-01-01`,
	"span": `<-30..30> mons <-50..50> days <sign><0..99>:<00..59>:<00..59><fraction>|<-3..3> days|<-14..14> months|<-50..50> hours
<-3000..3000> years <0..11> mons|<-99999..99999><fraction> seconds|1 day|<-30..30> mons <-50..50> days|<rarespan>`,
	"rarespan": `infinity|-infinity|0|2147483647 days|-2147483648 months|9223372036854775807 us|-9223372036854775808 us|100000000 years`,
	"sign":     `|-|+`,
	"date":     `date '<moment>'`,
	"stamp":    `timestamp '<moment>'`,
	"instant":  `timestamptz '<moment>'`,
	"time":     `time '<clock>'`,
	"timetz":   `timetz '<clock><offset>'`,
	"interval": `interval '<span>'`,
	"value":    `<date>|<stamp>|<instant>|<instant>|<time>|<timetz>|<interval>|<interval>`,
	"dated":    `<date>|<stamp>|<instant>`,
	"type":     `date|time|timetz|timestamp|timestamptz|timestamptz|timestamp(<0..6>)|time(<0..6>)|timetz(2)`,
	"float":    `<-9..9>|<-99..99>.<0..999>|0.<000..999>|<1..9>e<-9..12>|<rarefloat>`,

	"rarefloat": `0|'NaN'|'Infinity'|'-Infinity'|0.5|-0.001|9.9999`,

	"input": `'<written>'::<type>|'<written>'::timestamptz|'<piece*>'::<type>|'<clock> <anyzone>'::timetz(0) IS NULL`,
	"written": `<anyday>|<anyday> <anyclock>|<anyday> <anyclock> <anyzone><era>|<anyday>T<anyclock><offset>|<anyclock> <offset>
<anyclock> <anyday>|Mon <month> <1..31> <anyclock> <anyzone> <year>|<anyday> <anyzone>`,
	"anyday": `<day>|<1..13><separator><1..31><separator><00..99>|<1..13>/<1..31>/<year>|<month> <1..31>, <year>|<1..31> <month> <00..99>
<01..31>-<month>-<year>|<year>-<month>-<01..31>|<month>.<1..31>.<00..99>|<year><01..12><01..31>|<00..99><01..12><01..31>
<year>.<001..367>|J<0..3000000><fraction>|<00..99> <1..12> <1..31>|<extreme>`,
	"anyclock":  `<clock>|<0..13>:<00..59> <meridiem>|<00..24><00..59><00..60><fraction>|<00..23><00..59>|<0..61>:<00..61>.5|allballs`,
	"anyzone":   `<zone>|<abbreviation>|<offset>|<abbreviation> dst|Mars/Olympus|nowhere`,
	"meridiem":  `AM|pm`,
	"month":     `Jan|february|SEPT|Dec|May`,
	"separator": `-|/|.`,
	"piece": `<anyday> |<anyclock> |<anyzone> |<month> |<0..40> |<year> |<0..9><separator>|T|J|at |BC |<meridiem> |Tuesday, |,|:|+|y|epoch ` +
		`|<00..23><00..59><00..59>-<00..12> |99999999999 `,

	"spaninput": `interval '<spanpiece*>' <qualifier>|interval '<span>' <qualifier>|interval 'P<isopiece*>'|interval '<quantity*>'
interval '<sign><0..99> <sign><0..30>:<00..59>' <qualifier>|interval 'P<0000..9999><00..12><00..30>T<000000..235959><fraction>'`,
	"qualifier": `|||year|month|day|hour|minute|second(<0..6>)|year to month|day to hour|day to minute|day to second(1)|minute to second`,
	"quantity":  `<sign><0..99><fraction> <unit> |<0..99><unit> `,
	"spanpiece": `<quantity>|<quantity>|<sign><0..99>-<0..12> |<sign><clock> |<sign><0..999><fraction> |ago|@ |<unit> |<rarespan> |99999999999 `,
	"isopiece":  `<-9..99><fraction><designator>|<0..99><designator>|T|<0..99>-<0..12>|-<0..30>|T<0..99>:<0..59>|:<0..59><fraction>|1e<0..3>D`,
	"unit":      `microseconds|ms|second|min|hours|d|week|mons|quarter|year|decade|centuries|millennium|m|s|y`,

	"designator": `Y|M|W|D|H|S`,

	"arithmetic": `<value> <plus> <value>|<dated> <plus> <interval>|<instant> <plus> <interval>|<dated> - <dated>|<date> <plus> <-99999..99999>
<interval> * <float>::float8|<interval> / <float>::float8|- <interval>|<justify>(<interval>)|age(<dated>, <dated>)
<dated> <comparison> <dated>|<interval> <comparison> <interval>|<timetz> <comparison> <timetz>|(<value>)::<type>
date_bin(<interval>, <dated>, <dated>)|date_bin('<1..999> min', <instant>, <instant>)|to_timestamp(<float>::float8 * 1000)
make_date(<-99..3000>, <0..13>, <0..32>)|make_time(<0..24>, <0..60>, <float>)|make_interval(<-9..9>, 1, <-9..9>, secs => <float>)
make_timestamp(<-99..3000>, <1..13>, <1..31>, <0..24>, <0..59>, <0..60>)|(<end>, <length>) OVERLAPS (<end>, <length>)
sum(x), avg(x), min(x) FROM (VALUES (<interval>), (<interval>), (<interval>)) v(x)`,
	"plus":       `+|-`,
	"comparison": `=|>=|<`,
	"justify":    `justify_days|justify_hours|justify_interval`,
	"end":        `date '2020-01-<01..05>'|date '2020-01-<01..05>'|NULL::date`,
	"length":     `<end>|interval '<-3..3> days'`,

	"fields": `extract('<field>' FROM <value>)|date_part('<field>', <value>)|date_trunc('<field>', <value>)|date_trunc('<unit>', <dated>)`,
	"field":  `<unit>|<unit>|epoch|epoch|julian|dow|isodow|doy|isoyear|timezone|timezone_hour|timezone_minute|Fortnight`,

	"zones": `<dated> AT TIME ZONE '<anyzone>'|<timetz> AT TIME ZONE '<abbreviation>'|<dated> AT TIME ZONE <interval>|<dated> AT LOCAL
date_trunc('<unit>', <instant>, '<anyzone>')|date_add(<instant>, <interval>, '<anyzone>')|<instant>
make_timestamptz(<year>, <1..12>, <1..28>, <0..3>, 30, 0, '<anyzone>')
generate_series(timestamptz '2024-03-08 02:30', '2024-03-12', '<1..30> <unit>', '<zone>') LIMIT 9`,

	"printing":    `to_char(<dated>, '<item*>')|to_char(<instant>, '<item*>')|to_char(interval '<plainspan>', '<spanitem*>')`,
	"spanitem":    `<spanpattern>|<spanpattern><literal>|FM<spanpattern>|<spanpattern>th`,
	"spanpattern": `HH|HH24|MI|SS|MS|FF<1..6>|SSSS|AM|Y,YYY|YYYY|YY|Y|MM|DDD|DD|W|WW|CC|Q|RM|Mon`,
	"plainspan":   `<-300..300> mons <-50..50> days <sign><0..99>:<00..59>:<00..59><fraction>|<-50..50> hours|<-3..3> years|infinity`,
	"item":        `<pattern>|<pattern><literal>|FM<pattern>|<pattern>th|<pattern> |TM<pattern>TH`,
	"pattern": `HH|HH12|HH24|MI|SS|MS|US|FF<1..6>|SSSS|SSSSS|AM|p.m.|Y,YYY|YYYY|YYY|yy|Y|IYYY|IY|BC|a.d.|MONTH|Month|mon|MM|Day|DY|DDD
IDDD|DD|D|ID|W|WW|IW|CC|J|Q|RM|rm|TZ|tz|TZH|TZM|OF|FX`,
	"literal": `-|/|:|, |"at \"Y"|x|T|\"|1`,

	"reading": `to_timestamp(to_char(<instant>, t), t) FROM (VALUES ('<item*>')) v(t)|to_timestamp('<scrap*>', '<item*>')
to_date(to_char(<dated>, t), t) FROM (VALUES ('<item*>')) v(t)|to_timestamp('<moment>', '<usual>')|to_date('<anyday>', '<usual>')`,
	"scrap": `<0..31>|<0..31><literal>|<year>| |<month>|<meridiem>|<offset>|<abbreviation>|Mon|-|99999999999`,
	"usual": `YYYY-MM-DD HH24:MI:SS.US|YYYY-MM-DD"T"HH24:MI:SSOF|YYYYMMDD|DD Mon YY|MM/DD/YYYY|FXYYYY MM DD|YYYY-MM-DD HH24:MI TZH:TZM|IYYY-IW-ID`,

	"numbers": `to_char(<number>, '<picture>')|to_char(<number>, '<picture>')|to_char(<number>, '<mark*>')`,
	"number":  `(<float>)::numeric|(<float>)::float8|(<float>)::float4|(<-9999..9999>)::int8|<-99..99>|<-999999..999999>.<00..99>|0.<0..9>`,
	"picture": `<lead><places><places><tail>|<lead><places>,<places>.<places><tail>|<lead><places>D<places><tail>|FMRN|rn|9.<places>EEEE
<lead>.<places><tail>|<lead><places>V99<tail>`,
	"lead":   `||FM|FM|S|FMS|MI|SG|PL|L|FM$`,
	"places": `9|99|999|0|00|990|099|9999999`,
	"tail":   `|||S|MI|PL|PR|th|%|" x"`,
	"mark":   `<places>|<places>|<lead>|<tail>|.|G|B|V|RN|EEEE| `,

	"unnumbers": `to_number(to_char(<number>, t), t) FROM (VALUES ('<picture>')) v(t)|to_number('<figure*>', '<picture>')
to_number('<figure*>', '<mark*>')`,
	"figure": `<0..999>|<0..9>|,|.|-|+| |$|<|>|XIV|MC|th`,
}
