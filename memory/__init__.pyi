from .case import PERSON as PERSON
from .case import Case as Case
from .conversation import Conversation as Conversation
from .record import CaseRecord as CaseRecord
from .store import CaseStore as CaseStore
from .vectors import Vectors as Vectors
