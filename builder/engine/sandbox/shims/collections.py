OrderedDict = dict  # which keeps its order too
