# Options are declared here, because pytest looks no deeper before it reads its command line.
def pytest_addoption(parser):
    parser.addoption("--backend", default="auto", choices=["auto", "gpu", "cpu", "egl", "osmesa"],
                     help="the back end for every command that does not name one")
