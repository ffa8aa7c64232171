def write_report(path, runs, verdict=None): raise NotImplementedError
