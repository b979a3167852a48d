"""Models of a species' next state, one to a file."""

from lacis.ldbn.models.base import Model
from lacis.ldbn.models.contact import Contact
from lacis.ldbn.models.contagion import Sir, Sis
from lacis.ldbn.models.logistic import Logistic
from lacis.ldbn.models.shared import Shared
from lacis.ldbn.models.tabular import Tabular
from lacis.ldbn.options import LdbnOptions

MODELS: dict[str, type[Model]] = {
    "shared": Shared,
    "contact": Contact,
    "logistic": Logistic,
    "sis": Sis,
    "sir": Sir,
    "tabular": Tabular,
}
CONTAGIONS = ("sis", "sir")


def candidates(options: LdbnOptions, covariates: bool) -> tuple[str, ...]:
    """Return the models to try. Only `logistic` can allow for covariates that the user has named."""
    if options.model != "auto":
        return (options.model,)
    return ("logistic",) if covariates else ("logistic", "contact")


def labels_of(options: LdbnOptions) -> tuple[str, ...]:
    if options.model in CONTAGIONS:
        return tuple("+" * strength for strength in range(1, (options.labels or 1) + 1))
    return ("+", "-")
