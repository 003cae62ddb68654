from .agent_tools import tools as tools
from .analyzer import Analyzer as Analyzer
from .core import Analysis as Analysis
from .core import InputError as InputError
from .core import ModelError as ModelError
from .core import Quad as Quad
from .core import Span as Span
from .core import ThreeqError as ThreeqError
