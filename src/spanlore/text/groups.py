"""The six coarse groups of MultiCoNER II's 33 types."""

_TYPES = {
    "LOC": "Facility OtherLOC HumanSettlement Station",
    "CW": "VisualWork MusicalWork WrittenWork ArtWork Software",
    "GRP": "MusicalGRP PublicCorp PrivateCorp AerospaceManufacturer SportsGRP CarManufacturer ORG",
    "PER": "Scientist Artist Athlete Politician Cleric SportsManager OtherPER",
    "PROD": "Clothing Vehicle Food Drink OtherPROD",
    "MED": "Medication/Vaccine MedicalProcedure AnatomicalStructure Symptom Disease",
}
GROUPS = {label: group for group, labels in _TYPES.items() for label in labels.split()}


def has_groups(labels: set[str]) -> bool:
    """Whether most labels are MultiCoNER's. `ORG` alone does not count: many schemes have it."""
    telling = labels - {"ORG"}
    return 2 * len(telling & GROUPS.keys()) > len(telling)


def group_of(label: str) -> str:
    """A type's group. Any other label is its own."""
    return GROUPS.get(label, label)
