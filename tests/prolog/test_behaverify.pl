:- module(test_behaverify, []).
:- use_module(library(apply), [maplist/3, maplist/4, maplist/5]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(plunit)).
:- use_module(library(random), [random_between/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/networks).
:- use_module(support/tree_text).

%   What .tree models do when they are ticked.

int(Owner, Name, Initial, "variable { ~w ~w VAR [-99, 99] assign { result { ~w } } } "-
                          [Owner, Name, Initial]).

set(Name, Code, "variable_statement { ~w assign { result { ~w } } } "-[Name, Code]).

returns(Status, "return_statement { result { ~w } } "-[Status]).

after_ticks(Count, Keys, Values) :-
    forall(between(1, Count, _), tick(model, _)),
    maplist(blackboard_get(model), Keys, Values).

statuses(Count, Statuses) :-
    findall(Status, ( between(1, Count, _), tick(model, Status) ), Statuses).

%   Code is evaluated twice: folded over constants, and by the engine over variables.
evaluates(Type, Code, Value) :-
    findall(Result,
            ( member(Kind, ["DEFINE INT", "VAR [-9, 9]"]),
              load_model([ enumerations("'red', 'green', 'blue'"),
                           constants("half := 0.5, colour := 'red'"),
                           variables([ "variable { bl a ~w assign { result { -7 } } }"-[Kind],
                                       "variable { bl b ~w assign { result { 2 } } }"-[Kind],
                                       "variable { bl r DEFINE ~w assign { result { ~w } } }"-
                                       [Type, Code]
                                     ])
                         ]),
              blackboard_get(model, r, Result)
            ),
            [Value, Again]),
    Value == Again.

example('INT', "(add, a, b, 10)", 5).
example('INT', "(sub, a, b)", -9).
example('INT', "(mult, a, b, b)", -28).
example('INT', "(idiv, a, b)", -3).
example('INT', "(mod, a, b)", -1).
example('INT', "(mod, (neg, a), (neg, b))", 1).
example('INT', "(rdiv, a, b)", -3).
example('INT', "(max, a, b, 1)", 2).
example('INT', "(min, 0, b, a)", -7).
example('INT', "(abs, a)", 7).
example('INT', "(floor, (mult, a, half))", -4).
example('INT', "(count, (lt, a, b), (gt, a, b), True)", 2).
example('INT', "(if, (lte, b, 2), a, (idiv, 1, 0))", -7).
example('INT', "(add, (loop, i, [1, 100] such_that (eq, (mod, i, 2), 0), (mult, i, b)))", 5100).
example('INT', "(add, (loop, i, [1, 3] such_that True, (loop, j, [i, 3] such_that True, b)))", 12).
example('INT', "(sub, (loop, i, reverse [1, 2] such_that True, (mult, i, b)))", 2).
example('INT', "(sub, (loop, v, {a, b} such_that True, v))", -9).
example('INT', "(add, a, (loop, i, [(mod, -7, 2), 1] such_that True, i))", -6).
example('INT', "(case_loop, i, [0, 5] such_that True, (gt, i, b), i, -1)", 3).
example('INT', "(case_loop, i, reverse [0, 5] such_that True, (gt, i, b), i, -1)", 5).
example('INT', "(case_loop, i, [0, 2] such_that True, (eq, i, b), i, -1)", 2).
example('INT', "(case_loop, i, [0, 1] such_that True, (eq, i, b), i, -1)", -1).
example('REAL', "(rdiv, a, 2.)", -3.5).
example('REAL', "(if, (lt, a, b), b, .5e1)", 2.0).
example('REAL', "(add, (exp, (sub, b, 2)), (ln, 1), (sin, 0), (cos, 0), (tan, 0))", 2.0).
example('BOOLEAN', "(and, (neq, a, b), (gte, b, 2), (not, (eq, a, 0)))", true).
example('BOOLEAN', "(or, (eq, a, b), false)", false).
example('BOOLEAN', "(xor, (lt, a, 0), (lt, b, 0))", true).
example('BOOLEAN', "(xnor, (lt, a, 0), (lt, b, 0))", false).
example('BOOLEAN', "(equivalent, (gt, a, 0), (lt, b, 0))", true).
example('BOOLEAN', "(implies, (lt, a, 0), (lt, b, 0))", false).
example('BOOLEAN', "(eq, (lt, a, 0), True)", true).
example('BOOLEAN', "(eq, (if, (lt, a, 0), red, 'green'), colour)", true).
example('BOOLEAN', "(neq, (if, (lt, a, 0), red, green), 'blue')", true).
example('ENUM', "(if, (gt, a, 0), 'red', \"green\")", green).

:- begin_tests(behaverify_expressions).

test(functions, [forall(example(Type, Code, Expected)), Value == Expected]) :-
    evaluates(Type, Code, Value).

test(use_reals_divides_integers_exactly, Values == [3.5]) :-
    load_model([ configuration(use_reals),
                 variables("variable { bl r VAR REAL assign { result { (rdiv, 7, 2) } } }")
               ]),
    after_ticks(0, [r], Values).

test(names_that_prolog_reserves_are_ordinary, Values == [4, true]) :-
    maplist(int(bl), [e, random, running], [1, "(add, e, pi)", 0], Variables),
    load_model([ enumerations("'true', 'inf', 'success'"),
                 constants("pi := 3"),
                 variables([ Variables,
                             "variable { bl s VAR {'true', 'inf'} assign { result { 'true' } } }",
                             "variable { bl ok DEFINE BOOLEAN assign { result {
                                (and, (eq, s, 'true'), (neq, s, inf), (neq, s, 'success'),
                                      (eq, running, 0)) } } }"
                           ])
               ]),
    after_ticks(0, [random, ok], Values).

test(a_long_table_gives_its_first_match, Found == Expected) :-
    set_random(seed(7)),
    findall(box(X, Low, High, Nth),
            ( between(1, 400, Nth), random_between(0, 19, X), random_between(0, 19, Low),
              random_between(0, 3, Height), High is Low + Height
            ),
            Boxes),
    findall("case { (and, (eq, x, ~w), (lte, ~w, y), (lte, y, ~w)) } result { ~w } "-
            [X, Low, High, Nth],
            member(box(X, Low, High, Nth), Boxes), Cases),
    maplist(int(bl), [x, y], [0, 0], Variables),
    load_model([variables([Variables, "variable { bl t DEFINE INT assign { ~w result { 0 } } }"-
                                      [Cases]])]),
    findall(Value-Match,
            ( between(-1, 20, X), between(-1, 23, Y),
              blackboard_set(model, x, X), blackboard_set(model, y, Y),
              blackboard_get(model, t, Value),
              ( member(box(X, Low, High, Match), Boxes), between(Low, High, Y) -> true ; Match = 0 )
            ),
            Pairs),
    pairs_keys_values(Pairs, Found, Expected).

:- end_tests(behaverify_expressions).

:- begin_tests(behaverify_networks, [condition(has_onnxruntime)]).

%   The network gives its two inputs back. In them, division is real and mod is Python's.
test(read_their_inputs_as_they_are_now,
     [ forall(member(X-Expected, [ -7-[second, [-3, 2], [-3.5, 2.0]],
                                   3-[first, [1, 0], [1.5, 0.0]]
                                 ])),
       Values == Expected
     ]) :-
    network(identity(float, [batch, 2]), Path),
    file_base_name(Path, File),
    Inputs = "inputs { (rdiv, x, 2), (mod, x, 3) }",
    int(bl, x, 0, Variable),
    load_model([ configuration(neural), enumerations("'first', 'second'"),
                 variables([ Variable,
                             "variable { bl c NEURAL classification { 'first', 'second' } ~w
                                config { table } source { '~w' } }"-[Inputs, File],
                             "variable { bl i NEURAL regression INT ~w num_outputs { 2 }
                                config { fixed 120 48 } source { './~w' } }"-[Inputs, File],
                             "variable { env r NEURAL regression REAL ~w num_outputs { 2 }
                                config { real } source { '~w' } }"-[Inputs, File]
                           ])
               ]),
    blackboard_set(model, x, X),
    after_ticks(1, [c, i, r], Values).

:- end_tests(behaverify_networks).

array_after(Declaration, Statement, Cells) :-
    int(bl, i, 1, Index),
    action(act, [write_variables(a), read_variables(i)], Statement, Action),
    load_model([variables([Index, "variable { bl a ~w }"-[Declaration]]), actions(Action)]),
    after_ticks(1, [a], [Cells]).

declared("VAR [0, 9] array 3 default { assign { result { 4 } } }", [4, 4, 4]).
declared("FROZENVAR [0, 9] array 3 default { assign { result { 4 } } } constant_index
          index_of { 0, (mod, -1, 3) } assign { result { 1 } }", [1, 4, 1]).
declared("VAR [0, 9] array 3 default { assign { result { 0 } } }
          index_of { i } assign { result { 5 } } index_of { 1, 2 } assign { result { 6 } }",
         [0, 5, 6]).
declared("DEFINE INT static array 4 default { assign { result { i } } } constant_index
          (loop, k, [0, 3] such_that (gt, k, 1), index_of { k } assign { result { k } })",
         [1, 1, 2, 3]).
declared("DEFINE INT array 4 iterative_assign, k condition { (eq, k, 2) } assign { result { 9 } }
          condition { (gt, k, 1) } assign { result { 8 } } assign { result { k } }", [0, 1, 9, 8]).
declared(Text, [1, 1, 2, 3, 5, 8]) :-
    member(Kind, ["VAR [0, 9]", "DEFINE INT"]),
    member(Seed, [1, i]),
    format(string(Text), "~w array 6 iterative_assign, k condition { (lt, k, 2) }
                          assign { result { ~w } } assign { result {
                          (add, (index, a, (sub, k, 1)), (index, a, (sub, k, 2))) } }",
           [Kind, Seed]).

written("index_of { i } assign { result { 9 } }", [0, 9, 2]).
written("index_of { (add, i, 2) } assign { result { 9 } }", [0, 1, 2]).
written("index_of { i } assign { result { 8 } } index_of { 1, 2 } assign { result { 9 } }",
        [0, 8, 9]).
written("constant_index index_of { 0 } assign { result { (index, a, 2) } }
         index_of { 2 } assign { result { (index, a, 0) } }", [2, 1, 0]).
written("index_of { 0 } assign { result { 2 } } index_of { (index, a, 0) } assign { result { 7 } }",
        [2, 1, 2]).
written("iterative_assign, k assign { result { (index, a, (mod, (add, k, 2), 3)) } }", [2, 0, 1]).

:- begin_tests(behaverify_arrays).

test(declarations, [forall(declared(Declaration, Expected)), Cells == Expected]) :-
    array_after(Declaration, "", Cells).

test(statements, [forall(written(Code, Expected)), Cells == Expected]) :-
    array_after("VAR [0, 9] array 3 iterative_assign, k assign { result { k } }",
                "variable_statement { a ~w }"-[Code], Cells).

:- end_tests(behaverify_arrays).

:- begin_tests(behaverify_actions).

test(a_tick_goes_instant_tree_deferred_environment, Values == [12345, 12]) :-
    Digit = "variable_statement { ~w log assign { result { (add, (mult, log, 10), ~w) } } } ",
    set(seen, log, See),
    set(late, 3, Late),
    action(act, [write_variables("seen, late")],
           [ "write_environment { w ~w ~w ~w }"-
             [Digit-["", late], Digit-[instant, 2], Digit-["", 4]],
             "read_environment { r condition { True } ~w }"-[See],
             Late
           ], Action),
    maplist(int(bl), [seen, late], [0, 0], Variables),
    load_model([ variables([Variables, "variable { env log VAR INT assign { result { 0 } } }"]),
                 environment_update([Digit-["", 5], Digit-[instant, 1]]),
                 actions(Action)
               ]),
    after_ticks(1, [log, seen], Values).

test(an_action_that_did_not_run_defers_nothing, Values == [0]) :-
    int(env, w, 0, Variable),
    set(w, 1, Set),
    action(writer, "write_environment { out ~w }"-[Set], Writer),
    action(act, "", Act),
    load_model([ variables(Variable), actions([Writer, Act]),
                 tree("composite { top selector children { act {} writer {} } }")
               ]),
    after_ticks(2, [w], Values).

test(status_is_decided_before_later_statements, Statuses == [running, running, success]) :-
    int(bl, x, 0, Variable),
    set(x, "(add, x, 1)", Step),
    action(act, [write_variables(x)],
           ["return_statement { case { (eq, x, 2) } result { success } result { running } }", Step],
           Action),
    load_model([variables(Variable), actions(Action)]),
    statuses(3, Statuses).

test(each_leaf_has_its_own_locals_and_arguments, Values == [12, 60]) :-
    maplist(int, [bl, local], [step, n], [20, 0], Variables),
    set(n, start, Start),
    set(n, "(add, n, by)", Step),
    action(count, [arguments("start := INT, by := INT"), local_variables(n), initial_values(Start)],
           Step, Action),
    load_model([ variables(Variables), actions(Action),
                 tree("composite { top sequence children {
                         one : count { 10, 1 } two : count { 20, step } } }")
               ]),
    after_ticks(2, ['one.n', 'two.n'], Values).

test(a_failed_reading_skips_its_statements,
     [forall(member(Open-Expected, ['True'-[true, 5, [false, true]],
                                    'False'-[false, 0, [false, false]]])),
      Values == Expected]) :-
    int(bl, x, 0, Variable),
    set(x, 5, Set),
    action(act, [write_variables("x, ok, oks")],
           [ "read_environment { r condition_variable { ok } condition { open } ~w }"-[Set],
             "read_environment { r condition_variable { (constant_index oks, 1) }
                                 condition { open } ~w }"-[Set]
           ], Action),
    load_model([ variables([ Variable,
                             "variable { bl ok VAR BOOLEAN assign { result { True } } }
                              variable { bl oks VAR BOOLEAN array 2
                                         default { assign { result { False } } } }
                              variable { env open VAR BOOLEAN assign { result { ~w } } }"-[Open]
                           ]),
                 actions(Action)
               ]),
    after_ticks(1, [ok, x, oks], Values).

test(a_false_prerequisite_stops_everything, Values-Last == [2, 2, 2]-failure) :-
    maplist(int, [bl, env, env], [x, early, late], [0, 0, 0], Variables),
    maplist(set, [x, 'instant early', late], ["(add, x, 1)", "(add, early, 1)", "(add, late, 1)"],
            [Step|Updates]),
    action(act, [write_variables(x)], Step, Action),
    load_model([ variables(Variables), environment_update(Updates), actions(Action),
                 tick_prerequisite("(lt, x, 2)")
               ]),
    after_ticks(5, [x, early, late], Values),
    tick(model, Last).

overshooting(Clamp) :-
    maplist(set(x), ["(add, x, 60)", Clamp], Statements),
    int(bl, x, 0, Variable),
    action(act, [write_variables(x)], Statements, Action),
    load_model([variables(Variable), actions(Action)]).

test(a_value_may_overshoot_within_a_tick, Values == [99]) :-
    overshooting("(min, x, 99)"),
    after_ticks(3, [x], Values).

test(but_not_at_its_end, error(_, tree_context(_, _))) :-
    overshooting("(min, x, 100)"),
    after_ticks(3, [], _).

:- end_tests(behaverify_actions).

%   The leaves s, f and r always return that status, and `tally` counts its ticks and succeeds.
load_nodes(Tree, SubTrees, Warnings) :-
    findall(Action,
            ( member(Name-Status, [s-success, f-failure, r-running]),
              returns(Status, Return),
              action(Name, Return, Action)
            ),
            Actions),
    int(local, n, 0, Local),
    set(n, "(add, n, 1)", Step),
    action(tally, [local_variables(n)], Step, Tally),
    action(flip, [local_variables(n)],
           [Step, "return_statement { case { (eq, n, 2) } result { running } result { failure } }"],
           Flip),
    model_text([variables(Local), actions([Tally, Flip|Actions]), sub_trees(SubTrees), tree(Tree)],
               Text),
    load_text(Text, Warnings).

composite(Kind, Children, "composite { c ~w children { ~w } } "-[Kind, Children]).

decorator(Kind, Child, "decorator { d ~w child { ~w } } "-[Kind, Child]).

node(Tree, [Status]) :-
    member(Kind-Children-Status,
           [ sequence-"s {} r {} f {}"-running,
             selector-"f {} s {} r {}"-success,
             'parallel policy success_on_all'-"s {} r {}"-running,
             'parallel policy success_on_all'-"r {} f {}"-failure,
             'parallel policy success_on_one'-"r {} s {}"-success,
             'parallel policy success_on_one'-"s {} f {}"-failure,
             'parallel policy success_on_one'-"r {} f {}"-failure
           ]),
    composite(Kind, Children, Tree).
node(Tree, Statuses) :-
    member(Kind-Child-Statuses,
           [ inverter-"s {}"-[failure],
             'X_is_Y X running Y success'-"r {}"-[success],
             'repeat 3'-"s {}"-[running, running, success, running],
             'one_shot failure_only'-"flip {}"-[failure, failure],
             'one_shot success_only'-"flip {}"-[failure, running]
           ]),
    decorator(Kind, Child, Tree).

halting(Tree, []) :-
    decorator('repeat 2', "s {}", Repeat),
    composite('sequence with_partial_memory', "s {} r {}", Memory),
    composite('parallel policy success_on_all', ["r {}", Memory], Parallel),
    member(Children, [[Repeat, "r {}"], ["flip {}", Memory], ["f {}", Parallel]]),
    composite(selector, Children, Tree).
halting(Tree, [preemption([d-Difference])]) :-
    decorator('repeat 2', "s {}", Repeat),
    member(Kind-Difference, [ selector-count_kept,
                              'parallel policy success_on_all'-count_kept,
                              'selector with_partial_memory'-not_resumed
                            ]),
    composite(Kind, ["flip {}", Repeat], Tree).
halting(Tree, [preemption([c-memory_kept])]) :-
    composite('sequence with_partial_memory', "s {} r {}", Memory),
    (   composite('parallel policy success_on_all', ["r {}", Memory], Parallel)
    ;   composite('parallel policy success_on_all with_partial_memory', "s {} r {}", Parallel)
    ),
    composite(selector, ["flip {}", Parallel], Tree).

:- begin_tests(behaverify_nodes).

test(statuses, [forall(node(Tree, Expected)), Statuses == Expected]) :-
    load_nodes(Tree, "", _),
    length(Expected, Count),
    statuses(Count, Statuses).

test(memory, [ forall(member(Memory-Expected, [''-3, with_partial_memory-2, with_true_memory-1])),
               Values == [Expected]
             ]) :-
    composite("sequence ~w"-[Memory], "tally {} r {}", Sequence),
    composite(selector, ["flip {}", Sequence], Tree),
    load_nodes(Tree, "", _),
    after_ticks(4, ['tally.n'], Values).

test(each_insert_has_its_own_state, Values == [3, 3]) :-
    composite(sequence, "insert { outer } insert { inner }", Tree),
    load_nodes(Tree, "sub_tree { outer insert { inner } } sub_tree { inner tally {} }", _),
    after_ticks(3, ['tally#1.n', 'tally#2.n'], Values).

test(warns_where_halting_rules_differ, [forall(halting(Tree, Expected)), Warnings == Expected]) :-
    load_nodes(Tree, "", Warnings).

:- end_tests(behaverify_nodes).
