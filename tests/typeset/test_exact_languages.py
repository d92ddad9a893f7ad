"""Exact types in the languages other than English."""

import datetime

import pytest

from spanlore.typeset.exact import EXACT_TYPES, find_exact

WEDNESDAY = datetime.date(2026, 3, 4)

# A text, and the values in it.
EXAMPLES = """
bn আগামীকাল সন্ধ্যা ৭টায় = 2026-03-05; 19:00
bn ২৬শে মার্চ ২০২৬ = 2026-03-26
bn গত শুক্রবার = 2026-02-27
bn ২ ঘণ্টা = PT2H
bn ২ কেজি চাল ৫ হাজার টাকা ১০% = 2 kilogram; 5000 BDT; 10 percent
bn ৫টা বই =
de nächsten freitag um 19 uhr = 2026-03-06; 19:00
de heute abend um halb acht = 2026-03-04; 19:30
de am 3. mai 2027 um 7 uhr 15 = 2027-05-03; 07:15
de am 03.04.2026 = 2026-04-03
de vor drei tagen = 2026-03-01
de für eine halbe stunde = PT30M
de 2,5 kg für 1.299,99 € mit 20 prozent = 2.5 kilogram; 1299.99 EUR; 20 percent
de zweihundertfünfzig euro = 250 EUR
de guten morgen, 2 am fenster, um 3 plätze =
es mañana a las 7 de la tarde = 2026-03-05; 19:00
es mañana por la mañana a las ocho y media = 2026-03-05; 08:30
es el 3 de mayo de 2027 = 2027-05-03
es el viernes pasado = 2026-02-27
es durante dos horas y media = PT2H30M
es dos millones de euros, 2 kilos y 10 por ciento = 2000000 EUR; 2 kilogram; 10 percent
es treinta y cinco dolares = 35 USD
es placido domingo y las 3 hermanas =
fa فردا ساعت ۷ شب = 2026-03-05; 19:00
fa ۳ روز پیش = 2026-03-01
fa ۵ مارس ۲۰۲۶ = 2026-03-05
fa دو ساعت و نیم = PT2H30M
fa ۲ کیلو ۵۰ هزار تومان ۲۰ درصد = 2 kilogram; 50000 IRT; 20 percent
fa ۱۴۰۳/۰۱/۱۵ =
fr vendredi prochain à 19h30 = 2026-03-06; 19:30
fr demain 14h = 2026-03-05; 14:00
fr à sept heures moins le quart du soir = 18:45
fr à 2 heures de paris = PT2H
fr du 3 décembre au 5 janvier 2020 = 2019-12-03; 2020-01-05
fr le 1er mai = 2026-05-01
fr il y a deux semaines = 2026-02-18
fr pendant 2h30 = PT2H30M
fr 1 299,99 € et 5 euros 50 = 1299.99 EUR; 5.5 EUR
fr iphone 15 128 go à vingt pour cent = 128 gigabyte; 20 percent
fr quatre-vingt-dix euros = 90 EUR
fr 2 livres de poche, 5 l'autre =
fr décembre 1942 l absence = 1942-12
hi आज शाम साढ़े सात बजे = 2026-03-04; 19:30
hi कल = None
hi 15 अगस्त 2026 = 2026-08-15
hi तीन दिन बाद = 2026-03-07
hi डेढ़ घंटे = PT1H30M
hi २ किलो दो लाख पचास हज़ार रुपये 10 प्रतिशत = 2 kilogram; 250000 INR; 10 percent
hi साढ़े तीन किलो =
it domani alle 7 di sera = 2026-03-05; 19:00
it venerdi prossimo alle otto e mezza = 2026-03-06; 08:30
it il 3 maggio = 2026-05-03
it tre giorni fa = 2026-03-01
it per un'ora e mezza = PT1H30M
it duemila euro, 2 chili, 10 per cento = 2000 EUR; 2 kilogram; 10 percent
it sei bella ora =
pt amanhã às 19h30 = 2026-03-05; 19:30
pt próxima sexta às sete da noite = 2026-03-06; 19:00
pt 3 de maio de 2027 = 2027-05-03
pt por duas horas = PT2H
pt r$ 1.299,90 por 2 quilos com 10% = 1299.9 BRL; 2 kilogram; 10 percent
pt dois mil e quinhentos reais = 2500 BRL
pt a segunda guerra na segunda fase =
sv imorgon kl 19.30 = 2026-03-05; 19:30
sv på fredag klockan halv åtta på kvällen = 2026-03-06; 19:30
sv den 3 maj = 2026-05-03
sv för tre dagar sedan = 2026-03-01
sv i två timmar = PT2H
sv 2 kilo för 1 299 kr, 20 procent = 2 kilogram; 1299 SEK; 20 percent
sv 2 är bra =
uk завтра о 7 вечора = 2026-03-05; 19:00
uk у п’ятницю о 19:30 = 2026-03-06; 19:30
uk 3 травня 2027 року в києві = 2027-05-03
uk через два тижні = 2026-03-18
uk на дві години = PT2H
uk 2 кг за 1 500 грн, 10 відсотків = 2 kilogram; 1500 UAH; 10 percent
zh 明天晚上七点半 = 2026-03-05; 19:30
zh 下周五七点十五分 = 2026-03-13; 07:15
zh 2027年5月3日 = 2027-05-03
zh 明年三月五号 = 2027-03-05
zh 下午3点到5点 = 15:00; 17:00
zh 3元5角 = 3.5 CNY
zh 三天后 = 2026-03-07
zh 两个半小时 = PT2H30M
zh 5千克三百五十元百分之二十 = 5 kilogram; 350 CNY; 20 percent
zh 一万二千元 = 12000 CNY
zh 请访问example.com了解 = https://example.com
zh 便宜一点 两百五元 第三天 =
nl morgen 5 euro op example.com = https://example.com
"""


def written(value):
    return " ".join(map(str, value.values())) if isinstance(value, dict) else str(value)


@pytest.mark.parametrize("example", EXAMPLES.strip().splitlines())
def test_values(example):
    lang, rest = example.split(" ", 1)
    text, values = rest.split(" =")
    entities = find_exact(text, EXACT_TYPES, lang=lang, today=WEDNESDAY)
    assert "; ".join(written(each.value) for each in entities) == values.strip()


@pytest.mark.parametrize(("lang", "amount"), [("en", 1.25), ("es", 1250), ("es-MX", 1.25)])
def test_the_locale_decides_what_a_lone_separator_means(lang, amount):
    [entity] = find_exact("1.250 kg", ["quantity"], lang=lang)
    assert entity.value["amount"] == amount
