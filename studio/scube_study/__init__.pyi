from .analysis import Report as Report
from .making import make as make
from .planning import players_needed as players_needed
from .reporting import analyse as analyse
from .server import serve as serve
from .simulation import simulate as simulate
from .study import Study as Study
