name(behavior_trees).
title('Behavior trees with a C++ engine, pictures and a model checker').
version('0.1.0').
pack_version(2).
keywords([behavior_trees, agents, robotics, games, model_checking]).
autoload(true).
