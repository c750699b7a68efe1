"""The plain-text key that comes with a Braille die, written to be heard in a screen reader."""

from dicewright.design.die import REROLL, Face
from dicewright.engraving.marks.braille import dot_numbers, transcribe
from dicewright.engraving.outlines.symbols import REROLL as REROLL_SYMBOL

from .die import Made


def braille_key(made: Made) -> bytes:
    design, report = made.design, made.report
    values, spare = design.filled()
    labels = {value: design.face.get(value, Face()).label for value in [*values, *spare]}
    texts = {value: value if label is None else label for value, label in labels.items()}
    texts = {value: REROLL_SYMBOL if text == REROLL else text for value, text in texts.items()}
    cells = transcribe(list(texts.values()), design.braille)
    lines = [
        f"Key to the Braille die {design.title}.",
        f"Its shape is the {report['shape'].replace('-', ' ')}, with {len(report['rests'])} faces. "
        f"It stands {report['size_mm']:g} millimetres tall.",
        f"Read it {report['read']}.",
        "Each face has a hollow with a straight bar in it. Turn the die until the bar is nearest "
        "to you. The Braille above the bar is then the right way up.",
        "",
    ]
    for value, text in texts.items():
        name = {REROLL: "Roll again", "": "Blank"}.get(value, f"Value {value}")
        spelled = ", then ".join(map(_spoken, cells[text])) or "no dots"
        lines.append(f"{name}: {spelled}. {cells[text]}".rstrip())
    return "\n".join([*lines, ""]).encode()


def _spoken(cell: str) -> str:
    dots = dot_numbers(cell)
    return f"dot{'s' * (len(dots) > 1)} {' '.join(map(str, dots))}" if dots else "a space"
