"""A small shop's catalogue and types file."""

from support.knowledge import base_of

KINDS = {
    "Colours": ["Navy", "Peach", "Orange", "Navy Blue", "Green"],
    "brand": ["Old Navy", "Togo", "Orange", "Levi's", "28 Days Later"],
    "manufacturer": ["West Elm"],
    "product_type": [
        *("Bedding", "Coffee", "Coffee Table", "Bedside Table", "Sofas", "Shelf", "Orange Juice"),
        *("Refrigerator", "Table", "Night Stand", "Battery"),
    ],
    "material": ["Velvet", "Velour", "Velcro"],
}
TYPES = """\
# The shop's types.
never = ["sterling"]

[types.brand]
description = "the maker of a product"
kinds = ["brand", "manufacturer"]

[types.colour]
names = [
  "teal",
  "champagne bronze",
]

[types."product type"]
examples = ["sofa", "café table"]

[types.sku]
pattern = '[A-Z]{2}-\\d{4}'
"""


def shop(folder):
    entries = [{"title": title, "kind": kind} for kind, own in KINDS.items() for title in own]
    return base_of(folder, *entries)


def decided(document):
    return [(entity.text, entity.label, entity.source) for entity in document.entities]
