name(behavior_trees).
title('Behavior trees with a C++ engine, pictures and a model checker').
version('0.2.0').
pack_version(2).
requires(prolog >= '9.0.4').
keywords([behavior_trees, agents, robotics, games, model_checking]).
autoload(true).
