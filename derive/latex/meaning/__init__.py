"""From syntax trees to nodes: which symbol a name is, what shape it has, and what each construct means."""
