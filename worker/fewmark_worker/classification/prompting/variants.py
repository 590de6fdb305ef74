"""The paper's methods and its two prompting baselines. They differ only in the data here."""

from dataclasses import dataclass

from fewmark_shared.language import Language
from fewmark_shared.options import Options
from fewmark_worker.classification.core.templates import checked_template


@dataclass(frozen=True)
class Variant:
    template: str | None
    """Its entry in a template set. None is WARP: the template is trained, and not the network."""
    probes_apart: bool = False
    """It learns and predicts the concept in a second prompt."""
    widens: bool = False
    """It adds label words from the knowledge base, calibrates each, and learns their weights."""


VARIANTS = {
    "ptc": Variant("label"),  # Section 2.2
    "probe": Variant("concept"),  # Section 2.3: the labels are the concepts.
    "ptckt": Variant("knowledgeable"),  # Section 2.4.1
    "dpmt": Variant("joint"),  # Section 2.4.2
    "ipmt": Variant("independent", probes_apart=True),  # Section 2.4.2
    "kpt": Variant("label", widens=True),  # Hu et al. 2022
    "warp": Variant(None),  # Hambardzumyan et al. 2021
}


def templates_for(options: Options, language: Language) -> tuple[str, str]:
    """The label's template and the concept's. The number of a set chooses both."""
    choice = options.template or "1"
    label = checked_template(choice, VARIANTS[options.method].template, language)
    concept_choice = options.concept_template or (choice if choice.isdigit() else "1")
    return label, checked_template(concept_choice, "concept", language)
