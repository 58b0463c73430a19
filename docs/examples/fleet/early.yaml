# The ring of clusters that get a change first.
values: {}
