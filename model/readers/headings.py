"""What the heading of a column says about it."""

import re
import unicodedata

# In order of precedence. A column of numbers is a label only under one of the first words.
LABEL_WORDS = ("label", "labels", "class", "classes", "target", "klasse", "classe", "clase",
               "kelas", "класс", "метка", "标签", "类别", "ラベル")  # fmt: skip
_WEAK_LABEL_WORDS = ("gas", "analyte", "odor", "odour", "smell", "substance", "compound",
                     "category", "type", "y", "gaz", "газ", "气体")  # fmt: skip
_LABEL_PARTS = {"id", "name", "no", "number", "code", "true", *LABEL_WORDS, *_WEAK_LABEL_WORDS}

_ROLES = {
    "time": "time times timestamp datetime date millis micros elapsed epoch uptime when clock "
    "second seconds sec secs ms milliseconds minutes zeit datum uhrzeit temps tiempo fecha hora "
    "waktu время дата 时间 日期 時間 時刻",
    "temperature": "temp temperature temperatur temperatura tempc tempf tmp celsius suhu "
    "temperatuur teplota s\u0131cakl\u0131k температура 温度 온도",
    "humidity": "hum humd humi humid humidity rh feuchte feuchtigkeit luftfeuchtigkeit "
    "luftfeuchte humidite humedad umidade umidita kelembaban kelembapan vochtigheid "
    "luchtvochtigheid wilgotnosc vlhkost nem влажность 湿度 습도",
    "pressure": "pres press pressure baro hpa druck luftdruck pression presion давление 气压 気圧",
    "altitude": "altitude alt latitude longitude",
    "weather": "dht sht aht bmp dew dewpoint",
    "electronics": "battery batt vbat vbatt vcc rssi",
    "rig": "valve pump mfc relay fan",
    "index": "index idx id nr unnamed",
    "subject": "age sex gender bmi smoker weight height",
    "concentration": "concentration conc konzentration 浓度",
    "note": "note notes comment comments remark remarks batch phase operator filename flow "
    "setpoint",
    "status": "state status alarm",
}
_ROLE_OF_WORD = {word: role for role, words in _ROLES.items() for word in words.split()}
# These say so only as the whole heading: `NO` and `sample 3` may well be sensors.
_ROLE_OF_HEADING = {
    heading: role
    for role, headings in {
        "time": "t,ts,t s,t min,day,hour,minute,month,year",
        "temperature": "t c,t f,t k,t degc",
        "humidity": "h,ah",
        "pressure": "p pa,p kpa",
        "electronics": "heater voltage,heater voltage v,supply voltage,supply voltage v",
        "index": ",n,i,num,number,row,line,count,counter,seq,step,sample,sample no,"
        "sample number,sample code,s no,sr no,serial,repeat,replicate,parallel,cycle,序号,编号",
        "concentration": "ppm,ppmv",
        "group": "recording,clip,trial,run,session,recording id,clip id,trial id,run id,session id,"
        "patient,subject,participant,patient id,subject id,participant id",
    }.items()
    for heading in headings.split(",")
}
_SECONDS = {
    word: seconds
    for seconds, words in {
        1e-6: "us μs micros microseconds",
        1e-3: "ms msec millis milliseconds",
        1.0: "s sec secs second seconds",
        60.0: "min minutes",
        3600.0: "h hours",
    }.items()
    for word in words.split()
}
AMOUNT_UNIT = re.compile(r"(?<![a-z])(?:pp[mb]v?(?![a-z])|(?:vol)?%|[mµμu]g/(?:m3|m³|m?l))", re.I)
# A column's unit may say what its heading does not.
ROLE_OF_UNIT = {"s": "time", "ms": "time", "°C": "temperature", "°F": "temperature"}
ROLE_OF_UNIT |= {"%RH": "humidity", "Pa": "pressure", "hPa": "pressure", "kPa": "pressure"}
_UNIT = re.compile(
    r"[(\[].*[)\]]|[mkμµun]?(?:v|a|s|ω|ohms?|pa)|hpa|pp[mb]v?|%(?:rh)?|°?[cf]|degc|sec|min|adc|"
    r"raw|counts?|volts?|units?|a\.?u\.?|-+|",
    re.IGNORECASE,
)


def words(heading: str) -> list[str]:
    """The words and numbers of a heading, in lower case and without accents."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading)
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    return re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFC", plain).casefold())


def role(heading: str) -> str | None:
    """Why a column of this heading is no gas sensor; None if it may be one."""
    parts = words(heading)
    if heading in ("No", "No.", "no."):
        return "index"
    # `MQ7 (300 °C)` is a sensor at that heat.
    if heading == "T" or re.search(r"^\D*(?:[°º] ?[CF]|℃)", heading):
        return "temperature"
    if parts[:1] == ["c"] and amount_unit(heading):
        return "concentration"
    if heading and (found := _ROLE_OF_HEADING.get(" ".join(parts))):
        return found
    roles = [_ROLE_OF_WORD[part] for part in parts if part in _ROLE_OF_WORD]
    # `MQ3 (mS)` and `CO concentration` are readings, in spite of a word.
    reading = (parts[-1:] == ["ms"] and parts[0] not in ("ms", "t")) or roles == ["concentration"]
    if reading and len(roles) == 1 and parts[0] not in (*_ROLE_OF_WORD, "gas"):
        return None
    return roles[0] if roles else None


def label_rank(heading: str) -> int | None:
    """The heading's place among those that name a label, best first; None for any other."""
    parts = words(heading)
    known: tuple[str, ...] = (*LABEL_WORDS, *_WEAK_LABEL_WORDS)
    if not set(parts) <= _LABEL_PARTS:
        known = LABEL_WORDS[:4]
    ranks = [known.index(part) for part in parts if part in known]
    return 2 * min(ranks) + (len(parts) > 1) if ranks else None


def surely_label(heading: str) -> bool:
    """The heading names a label even above numbers, as `class` does and `gas` does not."""
    rank = label_rank(heading)
    return rank is not None and rank < 2 * len(LABEL_WORDS)


def seconds_per_unit(heading: str) -> float | None:
    """The unit of a time column, where its heading gives one."""
    return next((_SECONDS[part] for part in words(heading) if part in _SECONDS), None)


def amount_unit(text: str) -> str:
    """The unit of concentration that a heading or a file's name holds; empty for none."""
    return match[0] if (match := AMOUNT_UNIT.search(text)) else ""


def names_sensor(text: str) -> bool:
    """The text is a gas sensor's part number, or says that it numbers one."""
    return bool(re.match(r"(?i)(?:mq|tgs|mics|sensor|channel|adc)[-_ ]?[0-9]", text))


def is_unit(cell: str) -> bool:
    """The cell is empty or a unit, as in a row of units below the headings."""
    return bool(_UNIT.fullmatch(cell))
