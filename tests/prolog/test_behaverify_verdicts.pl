:- module(test_behaverify_verdicts, []).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module(support/behaverify_corpus).
:- use_module(support/tree_text).

%   What the specifications of .tree models mean.

verdict(Sections, Logic, Code, Verdict) :-
    model_text([specifications("~w { ~w }"-[Logic, Code])|Sections], Text),
    with_file(Text, [], File, model_verdicts(File, Verdict)).

%   In each tick x, which starts at 0, is given 1, is skipped by a leaf that does not run, is given
%   2, and goes back to 0. The cell a[0] and the local n follow it.
stages([ variables("variable { bl x VAR [0, 9] assign { result { 0 } } }
                    variable { bl zero VAR [0, 1] assign { result { 0 } } }
                    variable { bl a VAR [0, 9] array 2 default { assign { result { 0 } } } }
                    variable { local n VAR [0, 9] assign { result { 0 } } }
                    variable { bl twice DEFINE INT assign { result { (mult, x, 2) } } }
                    variable { bl more DEFINE INT assign { result { (add, twice, zero, 1) } } }"),
         actions(Put),
         tree("composite { top sequence children {
                 composite { either selector children { first : put { 1 } never : put { 7 } } }
                 second : put { 2 } last : put { 0 } } }")
       ]) :-
    action(put, [arguments("v := INT"), local_variables(n), write_variables("x, a")],
           "variable_statement { x assign { result { v } } }
            variable_statement { a index_of { 0 } assign { result { v } } }
            variable_statement { n assign { result { (add, v, 1) } } }
            variable_statement { n assign { result { 0 } } }", Put).

staged(Code, Value) :-
    member(Stage-X, [0-0, 1-1, 2-1, 3-2, 4-0, 9-0, -1-0]),
    member(Form-Factor-Offset, [ "x at ~w"-1-0, "more at ~w"-2-1, "(index, a at ~w, 0)"-1-0,
                                 "(index, a top ~w, zero)"-1-0
                               ]),
    format(string(Code), Form, [Stage]),
    Value is X * Factor + Offset.
staged("n node second at 1", 3).
staged("n node (never) at (1)", 0).
staged("(add, (loop, leaf, {first, second} such_that True, n node leaf at 1))", 5).

%   x counts 1, 2, 3, 3, ... and each tick draws a coin.
counter([ variables("variable { bl x VAR [0, 3] assign { result { 0 } } }
                     variable { env coin VAR BOOLEAN assign { result { True } } }"),
          environment_update("variable_statement { coin assign { result { True, False } } }"),
          actions(Action)
        ]) :-
    action(act, [write_variables(x)],
           "variable_statement { x assign { result { (min, 3, (add, x, 1)) } } }
            return_statement { case { (lt, x, 3) } result { running } result { success } }",
           Action).

formula('INVARSPEC', "(gt, x, 0)", 'T').
formula('INVARSPEC', "(gt, x at 0, 0)", 'F').
formula('INVARSPEC', "(eq, (count, (running, act), (success, act), (failure, act)), 1)", 'T').
formula('INVARSPEC', "(xor, (active, act), (success, act))", 'F').
formula('LTLSPEC', "(next, (eq, x, 2))", 'T').
formula('LTLSPEC', "(finally, (globally, (success, act)))", 'T').
formula('LTLSPEC', "(finally, coin)", 'F').
formula('LTLSPEC', "(until, (running, act), (eq, x, 3))", 'T').
formula('LTLSPEC', "(release, (eq, x, 3), (lt, x, 3))", 'F').
formula('LTLSPEC', "(previous, True)", 'F').
formula('LTLSPEC', "(not_previous_not, False)", 'T').
formula('LTLSPEC', "(globally, (once, (eq, x, 1)))", 'T').
formula('LTLSPEC', "(globally, (historically, (lt, x, 3)))", 'F').
formula('LTLSPEC', "(globally, (since, (gt, x, 1), (eq, x, 1)))", 'T').
formula('LTLSPEC', "(globally, (triggered, (eq, x, 1), (lt, x, 3)))", 'F').
formula('LTLSPEC', "(finally_bounded, [0, 1], (eq, x, 3))", 'F').
formula('LTLSPEC', "(finally_bounded, [0, 2], (eq, x, 3))", 'T').
formula('LTLSPEC', "(globally_bounded, [2, '+oo'], (eq, x, 3))", 'T').
formula('LTLSPEC', "(until_bounded, [0, 1], True, (eq, x, 3))", 'F').
formula('LTLSPEC', "(release_bounded, [0, 1], False, (lt, x, 3))", 'T').
formula('LTLSPEC', "(globally, (once_bounded, [0, 5], (eq, x, 1)))", 'F').
formula('LTLSPEC', "(next, (historically_bounded, [1, 1], (eq, x, 1)))", 'T').
formula('LTLSPEC', "(next, (since_bounded, [1, 1], True, (eq, x, 1)))", 'T').
formula('LTLSPEC', "(next, (triggered_bounded, [0, 1], False, (eq, x, 2)))", 'F').
formula('LTLSPEC', "(xor, (finally, coin), (globally, (not, coin)))", 'T').
formula('LTLSPEC', "(if, (next, coin), (finally, coin), (eq, x, 1))", 'T').
formula('CTLSPEC', "(exists_globally, coin)", 'F').
formula('CTLSPEC', "(exists_next, (exists_globally, coin))", 'T').
formula('CTLSPEC', "(always_globally, (exists_next, coin at 0))", 'F').
formula('CTLSPEC', "(always_next, coin)", 'F').
formula('CTLSPEC', "(implies, (exists_finally, coin), (always_finally, coin))", 'F').
formula('CTLSPEC', "(always_until, (lt, x, 3), (success, act))", 'T').
formula('CTLSPEC', "(exists_until, (lt, x, 2), (eq, x, 3))", 'F').

%   Where NuSMV did not finish, any verdict will do.
agrees(Letter, Letter) :-
    Letter \== (?),
    !.
agrees(?, Letter) :-
    memberchk(Letter, ['T', 'F']).

:- begin_tests(behaverify_specifications).

test(stages, [forall(staged(Code, Value)), Verdict == 'T']) :-
    stages(Sections),
    verdict(Sections, 'INVARSPEC', "(eq, ~w, ~w)"-[Code, Value], Verdict).

test(formulas, [forall(formula(Logic, Code, Expected)), Verdict == Expected]) :-
    counter(Sections),
    verdict(Sections, Logic, Code, Verdict).

test(a_false_prerequisite_repeats_with_the_root_inactive, Verdict == 'T') :-
    counter(Sections),
    verdict([tick_prerequisite("(lt, x, 2)")|Sections], 'LTLSPEC',
            "(finally, (globally, (and, (eq, x at 0, 2), (eq, coin at 0, coin),
                                        (not, (active, act)))))", Verdict).

test(initial_choices,
     [ forall(member(Code-Expected, [ "(eq, (index, a, 0), (index, a, 1))"-'F',
                                      "(eq, copy, (index, a, 1))"-'T',
                                      "(lte, (index, b, 0), (index, b, 1))"-'T',
                                      "(eq, (index, b, 0), (index, b, 1))"-'F'
                                    ])),
       Verdict == Expected
     ]) :-
    verdict([variables("variable { bl a FROZENVAR [0, 1] array 2
                                   default { assign { result { 0, 1 } } } }
                        variable { bl copy VAR [0, 1] assign { result { (index, a, 1) } } }
                        variable { bl b VAR [0, 2] array 2 iterative_assign, i
                                   condition { (eq, i, 0) } assign { result { 0, 1 } }
                                   assign { result { 2, (index, b, (sub, i, 1)) } } }")],
            'INVARSPEC', Code, Verdict).

test(an_unreliable_reading_may_fail_or_not, Verdict == 'T') :-
    action(act, [write_variables("ok, x")],
           "read_environment { r condition_variable { ok } condition { non_determinism, True }
              variable_statement { x assign { result { (not, x) } } } }", Action),
    verdict([ variables("variable { bl ok VAR BOOLEAN assign { result { True } } }
                         variable { bl x VAR BOOLEAN assign { result { True } } }"),
              actions(Action)
            ],
            'CTLSPEC', "(always_globally, (and, (exists_next, ok), (exists_next, (not, ok)),
                                                (eq, ok, (neq, x at 0, x))))", Verdict).

:- end_tests(behaverify_specifications).

:- begin_tests(behaverify_corpus, [condition(getenv('BT_CORPUS', _))]).

test(verdicts_are_those_of_nusmv, [forall(corpus_model(_, File, Expected))]) :-
    model_verdicts(File, Verdicts),
    maplist(atom_chars, [Expected, Verdicts], [ExpectedLetters, Letters]),
    assertion(maplist(agrees, ExpectedLetters, Letters)).

:- end_tests(behaverify_corpus).
