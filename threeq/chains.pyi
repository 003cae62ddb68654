from chains import *
