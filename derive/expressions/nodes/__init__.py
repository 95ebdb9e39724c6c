"""The closed set of nodes. Constructors check shapes and simplify nothing."""

from derive.expressions.node import Node
from derive.expressions.node import Symbol as Symbol
from derive.expressions.nodes.algebraic import *  # noqa: F403
from derive.expressions.nodes.binders import *  # noqa: F403
from derive.expressions.nodes.derivatives import *  # noqa: F403
from derive.expressions.nodes.pieces import *  # noqa: F403
from derive.expressions.nodes.probability import *  # noqa: F403
from derive.expressions.nodes.statements import *  # noqa: F403
from derive.expressions.traits import *  # noqa: F403

# The classes that have instances. Each table over nodes is tested against this list.
ALL = [kind for kind in list(globals().values()) if isinstance(kind, type) and issubclass(kind, Node)]
ALL = [kind for kind in ALL if not kind.__subclasses__()]
