"""Is a change to a model, a prompt or a training run real?

This top level is the Python API: the same requests, results and functions that the routes and the commands use.
`parse` makes a request from plain data, a function such as `judge` answers it, and bad input raises `Refusal`.

The folders, each of which imports only from the lines below its own:

    cli                 the commands
    api                 routes, worker processes and middleware: the only code that knows HTTP
    drivers             loops that call your code for the runs or scores that an analysis asks for, and keep a log
    readers, reports    result files in; reports for people out
    analyses            a request, a result and a pure function for each URL
    methods             one test of a difference to a file, and the one place that chooses between them
    designs             runs, items, suites and battles, checked and aligned for a method to measure
    decision            from a measurement to a verdict, and its words
    contract            what all requests and results share: fields, limits, warnings and refusals
    stats               arrays and numbers in, numbers out
"""

import lazy_loader

from evalverdict.contract import notebooks
from evalverdict.version import __version__ as __version__

# Names load on first use, so that `evalverdict --help` does not wait for SciPy. __init__.pyi lists them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
notebooks.html_of = lambda *shown: __getattr__("report_html")(*shown, fragment=True)
