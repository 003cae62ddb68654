from asqp_model import *
