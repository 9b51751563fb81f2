fakefleet_library(models)
