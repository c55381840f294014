:- module(test_behaverify_monitors, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/tree_text).

% The action asks the monitor once a tick, about the p that the test has set.
load_monitor(Formula, Statement, Specifications) :-
    action(act, [read_variables("p"), write_variables("answer")],
           "monitor_statement { ~w }"-[Statement], Action),
    model_text([ enumerations("'good', 'bad', 'open'"),
                 variables([ "variable { bl p VAR BOOLEAN assign { result { True, False } } }",
                             "variable { bl answer VAR {'good', 'bad', 'open'}",
                             " assign { result { 'open' } } }"
                           ]),
                 environment_update([ "} monitors { monitor { m (safe: 'good') (unsafe: 'bad')",
                                      " (unknown: 'open') LTLSPEC { ~w } }"-[Formula]
                                    ]),
                 actions(Action),
                 specifications(Specifications)
               ],
               Text),
    load_text(Text, []).

answers(Formula, How, Values, Answers) :-
    load_monitor(Formula, ["m monitor_variable { answer } ", How], ""),
    findall(Answer,
            ( member(P, Values),
              blackboard_set(model, p, P),
              tick(model, _),
              blackboard_get(model, answer, Answer)
            ),
            Answers).

:- begin_tests(behaverify_monitors).

test(modes_and_resets,
     [ forall(member(How-Expected,
                     [ "commit no_reset" - [open, bad, bad, bad, bad],
                       "commit reset_on_failure" - [open, bad, open, bad, open],
                       "commit reset" - [open, open, open, open, open],
                       "test no_reset" - [open, open, open, open, open]
                     ])),
       Answers == Expected
     ]) :-
    answers("(globally, (implies, p, (next, (not, p))))", How, [true, true, true, true, false],
            Answers).

test(a_test_looks_one_step_ahead, Answers == [open, bad, open]) :-
    answers("(globally, p)", "test reset_on_failure", [true, false, true], Answers).

test(safe_is_for_good, Answers == [open, good, good]) :-
    answers("(finally, p)", "commit reset_on_failure", [false, true, false], Answers).

test(a_model_with_a_monitor_is_checked) :-
    load_monitor("(and, (globally, p), (finally, (not, (not, p))))",
                 "m monitor_variable { answer } commit no_reset",
                 [ "INVARSPEC { (equivalent, p, (eq, answer, 'open')) }",
                   "INVARSPEC { (eq, answer, 'open') }"
                 ]),
    verify_all(model, [holds, violated(_)]).

test(mistakes_have_a_place,
     [ forall(member(Formula-Statement-Formal,
                     [ "p" - "other test reset" - existence_error(behaverify(monitor), other),
                       "(active, act)" - "m test reset" - domain_error(_, active),
                       "(always_finally, p)" - "m test reset" - domain_error(_, always_finally),
                       "p" - "m monitor_variable { p } test reset" - type_error(_, _)
                     ])),
       throws(error(Formal, file(_, _, _, _)))
     ]) :-
    load_monitor(Formula, Statement, "").

:- end_tests(behaverify_monitors).
