:- module(bt_monitor_questions,
          [ questions/2,                % +Goals, -Questions
            question_goal/2,            % +Goals, -Goal
            nodes_in_question/3,        % +Questions, +Model, -Pairs
            ask_at_start/3,             % +Questions, +Hooks, -Solutions
            ask_at_end/5                % +Questions, +Hooks, +Solutions, +Visits, -Truths
          ]).
:- use_module(library(apply), [foldl/5, include/3, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [occurrences_of_var/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../verify/formula', [share_variables/1]).
:- use_module('../verify/queries', [query_part/2]).
:- use_module('../verify/references', [visited/3, watched_node/4]).
:- autoload('../verify/sandbox/translate', [safe_goal/4]).

/** <module> The parts of propositions that Prolog decides

The model checker answers a query at the end of a tick, and goes back to the earlier facts for a
`before(goal(G))`. A real run cannot go back, so G's solutions are collected at the start. That is
the same, unless an earlier part of the query would have bound a variable of G, and G is more than a
look-up among facts. Such a G is refused.

Hooks is `behavior_trees`, or the model checker's sandbox while it runs a tree with a monitor.
*/

%!  questions(+Goals:list(pair), -Questions) is det.
%
%   Goals has `Number-(Module:Goal)`, with each Goal as search_problem/5 gives it. Questions is
%   `questions(Starts, References, Solutions, Ends)`. Solutions has a variable for each of Starts,
%   by which the queries in Ends get its solutions.

questions(Goals, questions(Starts, References, Solutions, Ends)) :-
    foldl(question, Goals, Ends, Pairs, []),
    pairs_keys_values(Pairs, Starts, Solutions),
    findall(Reference,
            ( member(_-(_:query(_, Query)), Goals), query_part(Query, visit(Reference, _)) ),
            References).

question(Number-(Module:Goal), Number-Test) -->
    { goal_query(Goal, Query) },
    test(Query, Module-Query, [], Test).

goal_query(query(_, Query), Query).
goal_query(goal(When, Goal), goal(When, Goal)).

% Earlier has the parts to the left.
test(goal(start, Goal), Module-Whole, Earlier, member(Shared, Solutions)) -->
    !,
    { term_variables(Goal, Variables),
      include(is_shared(Goal, Whole), Variables, Shared),
      (   share_variables([Goal, Earlier])
      ->  Kind = facts_only
      ;   Kind = any
      )
    },
    [start(Kind, Shared, Module:Goal)-Solutions].
test(goal(end, Goal), Module-_, _, goal(Module:Goal)) -->
    !.
test(visit(Reference, Outcomes), _, _, visit(Reference, Outcomes)) -->
    !.
test(\+ Query, Context, Earlier, \+ Test) -->
    !,
    test(Query, Context, Earlier, Test).
test(Control, Context, Earlier, Test) -->
    { Control =.. [Name, Left, Right] },
    test(Left, Context, Earlier, LeftTest),
    test(Right, Context, [Left|Earlier], RightTest),
    { Test =.. [Name, LeftTest, RightTest] }.

is_shared(Goal, Whole, Variable) :-
    occurrences_of_var(Variable, Goal, Inside),
    \+ occurrences_of_var(Variable, Whole, Inside).

%!  question_goal(+Goals:list(pair), -Goal) is nondet.
%
%   Goal is one that is called for Goals, which are as for questions/2.

question_goal(Goals, Module:Goal) :-
    member(_-(Module:Asked), Goals),
    goal_query(Asked, Query),
    query_part(Query, goal(_, Goal)).

%!  nodes_in_question(+Questions, +Model, -Pairs:list(pair)) is det.
%
%   Pairs has `Id-Description`, as watched_node/4 gives them.

nodes_in_question(questions(_, References, _, _), Model, Pairs) :-
    findall(Id-Description,
            ( member(Reference, References), watched_node(Model, Reference, Id, Description) ),
            Pairs).

%!  ask_at_start(+Questions, +Hooks:atom, -Solutions:list) is det.
%
%   An error waits for the end of the tick, so that a monitor never keeps an agent from acting.

ask_at_start(questions(Starts, _, _, _), Hooks, Solutions) :-
    maplist(start_solutions(Hooks), Starts, Solutions).

start_solutions(Hooks, start(Kind, Shared, Goal), Solutions) :-
    catch(( must_suit(Kind, Goal),
            (   Shared == []
            ->  findall([], once(asked(Hooks, Goal)), Solutions)
            ;   findall(Shared, asked(Hooks, Goal), Solutions)
            )
          ),
          error(Formal, Context),
          Solutions = error(Formal, Context)).

must_suit(any, _).
must_suit(facts_only, Goal) :-
    (   predicate_property(Goal, number_of_rules(0))
    ->  true
    ;   strip_module(Goal, _, Plain),
        throw(error(domain_error(proposition, before(goal(Plain))),
                    context(_, 'a monitor asks it before the tick binds its variables: \c
                                write it first, or ask a predicate that has only facts')))
    ).

%!  ask_at_end(+Questions, +Hooks:atom, +Solutions:list, +Visits:list, -Truths:list) is det.
%
%   Truths are the numbers of the questions that are true.

ask_at_end(questions(_, _, Open, Ends), Hooks, Solutions, Visits, Truths) :-
    forall(( member(Error, Solutions), Error = error(_, _) ), throw(Error)),
    findall(Number,
            ( Open = Solutions, member(Number-Test, Ends), \+ \+ holds(Test, Hooks, Visits) ),
            Truths).

holds((A, B), Hooks, Visits) => holds(A, Hooks, Visits), holds(B, Hooks, Visits).
holds((If -> Then ; Else), Hooks, Visits) =>
    (   holds(If, Hooks, Visits)
    ->  holds(Then, Hooks, Visits)
    ;   holds(Else, Hooks, Visits)
    ).
holds((A ; B), Hooks, Visits) => ( holds(A, Hooks, Visits) ; holds(B, Hooks, Visits) ).
holds(\+ A, Hooks, Visits) => \+ holds(A, Hooks, Visits).
holds(member(Shared, Solutions), _, _) => member(Shared, Solutions).
holds(goal(Goal), Hooks, _) => asked(Hooks, Goal).
holds(visit(Reference, Outcomes), _, Visits) => visited(Reference, Outcomes, Visits).

asked(behavior_trees, Goal) =>
    catch(Goal, error(existence_error(procedure, Missing), _), unknown_procedure(Missing)).
asked(Box, Module:Goal) =>
    safe_goal(Box, asking, Module:call(Goal), Safe),
    call(Safe).

unknown_procedure(Missing) :-
    throw(error(existence_error(procedure, Missing),
                context(_, 'in the goal of a monitor; in a declaration write goal(Module:Goal)'))).
