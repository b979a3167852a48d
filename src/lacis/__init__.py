"""Network inference: `fit_idtm` for graphs, `learn_ldbn` for surveys, and `Client` for both on a service."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lacis.api import fit_idtm as fit_idtm
    from lacis.api import learn_ldbn as learn_ldbn
    from lacis.api import load as load
    from lacis.client.asynchronous import AsyncClient as AsyncClient
    from lacis.client.blocking import Client as Client
    from lacis.errors import InputError as InputError
    from lacis.errors import LacisError as LacisError
    from lacis.idtm.fit import IdtmFit as IdtmFit
    from lacis.idtm.simulate import simulate_idtm as simulate_idtm
    from lacis.ldbn.network import LdbnNetwork as LdbnNetwork
    from lacis.ldbn.simulate import simulate_ldbn as simulate_ldbn

# Loaded on first use, so that `lacis --help` waits for neither NumPy nor gRPC.
_HOMES = {
    "AsyncClient": "client.asynchronous",
    "Client": "client.blocking",
    "IdtmFit": "idtm.fit",
    "InputError": "errors",
    "LacisError": "errors",
    "LdbnNetwork": "ldbn.network",
    "fit_idtm": "api",
    "learn_ldbn": "api",
    "load": "api",
    "simulate_idtm": "idtm.simulate",
    "simulate_ldbn": "ldbn.simulate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lacis' has no attribute {name!r}")
    return getattr(import_module(f"lacis.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
