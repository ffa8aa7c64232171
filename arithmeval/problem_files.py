def read_problems(path): raise NotImplementedError
