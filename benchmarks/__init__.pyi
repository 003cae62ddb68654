from .datasets.as_typed import as_typed as as_typed
from .datasets.polarity_sets import polarity_split as polarity_split
from .datasets.polarity_sets import three_q_rows as three_q_rows
from .datasets.quad_sets import QUAD_SETS as QUAD_SETS
from .datasets.quad_sets import quad_source as quad_source
from .datasets.quad_sets import quad_split as quad_split
from .datasets.quad_sets import quad_texts as quad_texts
from .datasets.quad_sets import without_texts as without_texts
