"""Invented bulletins in JMA's format. Each function gives a file's name and its XML."""

import itertools
from datetime import timedelta

from django.utils import timezone

from newsroom.official.events import receive
from newsroom.official.parsing import read_file_name

BOMB = (
    '<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e0 "ha">'
    + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    + ']><rss version="2.0"><channel><item><title>&e9;</title></item></channel></rss>'
)
# JMA's name for each, and its code.
YAIZU, SHIMADA, AOI = ("焼津市", "2221200"), ("島田市", "2220900"), ("静岡葵区", "2210100")
KURE, FUCHU, HIROSHIMA = ("呉市", "3420200"), ("府中市", "3420800"), ("広島市安佐南区", "3410500")
_numbers = itertools.count(1)


def ago(minutes):
    return timezone.now() - timedelta(minutes=minutes)


def deliver(*bulletins, live=True):
    """Returns the event of the last."""
    events = [receive(read_file_name(name), xml.encode(), live=live) for name, xml in bulletins]
    return events[-1]


def bulletin(code, body="", *, id="", at=None, issued=None, status="通常", info="発表", head=""):
    issued, number = issued or timezone.now(), next(_numbers)
    return (
        f"{issued:%Y%m%d%H%M%S}{number:04}_0_{code}_340000.xml",
        f"""<?xml version="1.0" encoding="UTF-8"?>
        <Report xmlns="http://xml.kishou.go.jp/jmaxml1/">
        <Control><Title>速報</Title><DateTime>{issued.isoformat()}</DateTime>
        <Status>{status}</Status><PublishingOffice>試作気象台</PublishingOffice></Control>
        <Head xmlns="http://xml.kishou.go.jp/jmaxml1/informationBasis1/"><Title>試作の情報</Title>
        <TargetDateTime>{(at or issued).isoformat()}</TargetDateTime><EventID>{id}</EventID>
        <InfoType>{info}</InfoType>
        <Headline><Text>第１報　＜試作＞ &lt;b&gt;です。</Text>{head}</Headline></Head>
        <Body xmlns="http://xml.kishou.go.jp/jmaxml1/body/seismology1/"
          xmlns:eb="http://xml.kishou.go.jp/jmaxml1/elementBasis1/">{body}</Body></Report>""",
    )


def _named(name, code=""):
    return f"<Name>{name}</Name><Code>{code}</Code>"


def _earthquake(at, epicentre, magnitude):
    return f"""<Earthquake><OriginTime>{at.isoformat()}</OriginTime><Hypocenter><Area>
        <Name>{epicentre}</Name><eb:Coordinate>+34.8+138.5-20000/</eb:Coordinate></Area>
        </Hypocenter><eb:Magnitude description="{magnitude}"/></Earthquake>"""


def _observation(prefecture, region):
    return f"""<Intensity><Observation><Pref><Code>{prefecture}</Code>
        <Area>{_named("静岡県中部", "442")}{region}</Area></Pref></Observation></Intensity>"""


def first_intensities(at, intensity, *, id="Q1", **options):
    body = _observation("22", f"<MaxInt>{intensity}</MaxInt>")
    return bulletin("VXSE51", body, id=id, at=at, **options)


def quake(at, intensities, *, id="Q1", epicentre="駿河湾", magnitude="Ｍ５．９", **options):
    """An intensity of None is that of a meter that has not reported."""
    cities = "".join(
        f"<City>{_named(*town)}"
        + (f"<MaxInt>{step}</MaxInt>" if step else "<Condition>震度５弱以上未入電</Condition>")
        + "</City>"
        for town, step in intensities.items()
    )
    prefecture = next(iter(intensities))[1][:2]
    body = _earthquake(at, epicentre, magnitude) + _observation(prefecture, cities)
    return bulletin("VXSE53", body, id=id, **options)


def tsunami(at, coasts, *, id="Q1", **options):
    items = "".join(
        f"<Item><Area>{_named(coast, '380')}</Area><Category><Kind>{_named(kind)}</Kind></Category>"
        '<MaxHeight><eb:TsunamiHeight description="３ｍ"/></MaxHeight></Item>'
        for coast, kind in coasts.items()
    )
    body = f"<Tsunami><Forecast>{items}</Forecast></Tsunami>{_earthquake(at, '駿河湾', 'Ｍ７．０')}"
    return bulletin("VTSE41", body, id=id, **options)


def eruption(at, **options):
    body = f"""<VolcanoInfo><Item><Areas codeType="火山名"><Area>{_named("試作岳", "999")}</Area>
        </Areas></Item><Item><Areas><Area>{_named("静岡県島田市", SHIMADA[1])}</Area></Areas></Item>
        </VolcanoInfo>"""
    return bulletin("VFVO56", body, id="E1_999", at=at, **options)


def warning(names, *, code="VPWW55", lifted=(), **options):
    """`names` has the warning of each town."""

    def item(area, name):
        status = "解除" if area in lifted else "発表"
        kind = f"<Kind>{_named(name)}<Status>{status}</Status></Kind>"
        return f"<Item>{kind}<Area>{_named(*area)}</Area></Item>"

    region = ("県", f"{next(iter(names))[1][:2]}0000")
    towns = "".join(itertools.starmap(item, names.items()))
    body = f"<Warning>{item(region, 'レベル３大雨警報')}</Warning><Warning>{towns}</Warning>"
    return bulletin(code, body, **options)


def flood(kind_code, town=KURE, **options):
    head = f"<Information><Item><Kind>{_named('氾濫情報', kind_code)}</Kind></Item></Information>"
    area = f"<Area><City>{town[0]}</City><CityCode>{town[1]}</CityCode></Area>"
    body = f"<Warning><Item><Areas>{area}{area}</Areas></Item></Warning>"
    return bulletin("VXKO71", body, id="870000000100", head=head, **options)


def record_rain(area, **options):
    item = f"<Item><Area>{_named(*area)}</Area></Item>"
    info = f"<MeteorologicalInfo>{item}</MeteorologicalInfo>"
    body = f"<MeteorologicalInfos>{info}</MeteorologicalInfos>"
    return bulletin("VPBS50", body, id=f"JPXX1_{next(_numbers)}", **options)
