"""xlwings' COM server, as Costcast.xlam starts it. The argument is the class id to answer to."""

import sys

import xlwings

xlwings.serve(sys.argv[1])
