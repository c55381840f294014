:- module(bt_monitor_hidden,
          [ no_hidden/2,                % +Model, -Hidden
            over_own_state//3,          % +StatesId, +Monitor, -Tests
            hidden_variables/4          % +Hidden, -Variables, -Noted, -Functions
          ]).
:- use_module(library(apply), [foldl/4, foldl/5]).
:- use_module(library(lists), [member/2, nth0/3, reverse/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../core/library_api', [element_count/2, element_type/2, type_symbols/2]).
:- use_module(foreign, [answer_function/2]).
:- use_module(questions, [questions/2]).

/** <module> The variables by which a declared monitor sees a whole tick

The model checker gives a proposition two copies of the state and a list of inputs. A declared
monitor has only the agent's own state. So its propositions get transient variables that copy what
`before/1` reads, and others in which the engine notes how the visits of a node ended.

What Prolog decides is an output of one native function, which all the tree's monitors share.

The nonterminals pass on `hidden(Declared, Count, Added, Function-Goals)`. Declared has the tree's
variables by id. Added has those made here, latest first, and Goals are likewise.
*/

%!  no_hidden(+Model, -Hidden) is det.
%!  hidden_variables(+Hidden, -Variables:list, -Noted:list(pair), -Functions:list) is det.
%
%   Noted has `NodeId-VariableId` for each node whose visits the engine is to note. Functions has
%   the function that asks Prolog, if one is needed.

no_hidden(Model, hidden(Declared, Count, [], _-[])) :-
    get_dict(variables, Model, Variables),
    compound_name_arguments(Declared, variables, Variables),
    length(Variables, Count).

hidden_variables(hidden(_, _, Added, Function-Goals), Variables, Noted, Functions) :-
    reverse(Added, Variables),
    findall(Node-Id, member(variable(Id, monitor(visits(Node)), _, _, _, _), Variables), Noted),
    (   Goals == []
    ->  Functions = []
    ;   questions(Goals, Questions),
        answer_function(Questions, Function),
        Functions = [Function]
    ).

%!  over_own_state(+StatesId:integer, +Monitor, -Tests:list)// is det.
%
%   Tests are those of Monitor, whose states are in the variable StatesId.

over_own_state(Own, monitor(_, _, Problem, Goals, _), Tests, Hidden0, Hidden) :-
    Problem = problem(_, _, Written, Probes),
    arg(1, Hidden0, Declared),
    must_not_read_later_monitors(Written, Own, Declared),
    findall(Number-Probe, nth0(Number, Probes, Probe), Numbered),
    foldl(input(Goals), Numbered, Inputs, Hidden0, Hidden1),
    foldl(rewritten(end, Inputs), Written, Tests, Hidden1, Hidden).

input(Goals, Number-Probe, Test) -->
    (   { memberchk(Number-Goal, Goals) }
    ->  asked(Goal, Function, Output),
        { Test = not(equal(call(Function, Output, []), int(0))) }   % 0.0 has the bits of 0
    ;   { probe_bits(Probe, Nodes, Bits) },
        foldl(visit_test(Bits), Nodes, Tests),
        { Test = any(Tests) }
    ).

asked(Goal, Function, Output, hidden(Declared, Count, Added, Function-Goals),
      hidden(Declared, Count, Added, Function-[Output-Goal|Goals])) :-
    length(Goals, Output).

% A monitor that has not moved yet does not have its value of the end of the tick.
must_not_read_later_monitors(IR, Own, Declared) :-
    forall(( sub_term(load(Id, _), IR), integer(Id), Id > Own, arg(Id, Declared, Variable) ),
           must_not_be_monitor(Variable, Own, Declared)).

must_not_be_monitor(variable(_, Name, monitor, derived, _, _), _, _) =>
    throw(error(permission_error(read, monitor, Name),
                context(_, 'outside before/1 a monitor reads only those declared before it'))).
must_not_be_monitor(variable(_, _, _, derived, _, Definition), Own, Declared) =>
    must_not_read_later_monitors(Definition, Own, Declared).
must_not_be_monitor(_, _, _) =>
    true.

rewritten(_, _, IR, IR) -->
    { \+ compound(IR) ; IR = term(_) },
    !.
rewritten(When, Inputs, load(Read, Offset0), load(Id, Offset)) -->
    { integer(Read) },
    !,
    declared_id(Read, Declared),
    (   { When == end, Read == Declared }
    ->  { Id = Declared }
    ;   copy_at_start(Declared, Id)
    ),
    rewritten(When, Inputs, Offset0, Offset).
rewritten(When, Inputs, index(Read, Index0, First, Size), index(Id, Index, First, Size)) -->
    { integer(Read) },
    !,
    declared_id(Read, Id),
    rewritten(When, Inputs, Index0, Index).
rewritten(_, Inputs, input(Number), Test) -->
    !,
    { nth0(Number, Inputs, Test) }.
rewritten(When, Inputs, IR0, IR) -->
    { compound_name_arguments(IR0, Name, Arguments0) },
    foldl(rewritten(When, Inputs), Arguments0, Arguments),
    { compound_name_arguments(IR, Name, Arguments) }.

% The ids after those of the tree's variables stand for the same at the start of the tick.
declared_id(Read, Id, Hidden, Hidden) :-
    Hidden = hidden(Declared, _, _, _),
    compound_name_arity(Declared, _, Count),
    (   Read > Count
    ->  Id is Read - Count
    ;   Id = Read
    ).

copy_at_start(Original, Id, Hidden0, Hidden) :-
    Hidden0 = hidden(Declared, _, _, _),
    arg(Original, Declared, variable(_, _, Side, Storage, Type, Definition0)),
    Key = monitor(before(Original)),
    (   Side == constant
    ->  Id-Hidden = Original-Hidden0
    ;   known(Key, Id, Hidden0, Hidden)
    ->  true
    ;   Storage == derived
    ->  rewritten(start, [], Definition0, Definition, Hidden0, Hidden1),
        added(variable(Id, Key, monitor, derived, Type, Definition), Hidden1, Hidden)
    ;   element_count(Type, Count),
        findall(load(Original, int(Offset)), ( between(1, Count, N), Offset is N - 1 ), Loads),
        type_sort(Type, Sort),
        added(variable(Id, Key, monitor, transient, Type, [assign(Id, Sort, int(0), Loads)]),
              Hidden0, Hidden)
    ).

type_sort(Type, Sort) :-
    element_type(Type, Element),
    (   memberchk(Element-Sort, [boolean-boolean, float-float, any-term])
    ->  true
    ;   type_symbols(Type, [_|_])
    ->  Sort = symbol
    ;   Sort = integer
    ).

visit_test(Bits, Node, not(equal(apply(/\, [load(Id, int(0)), int(Bits)]), int(0)))) -->
    (   known(monitor(visits(Node)), Id)
    ->  []
    ;   added(variable(Id, monitor(visits(Node)), monitor, transient, between(0, 15),
                       [assign(Id, integer, int(0), [int(0)])]))
    ).

% As in Node::outcomes.
probe_bits(halted(Nodes), Nodes, 8).
probe_bits(probe(Nodes, Statuses), Nodes, Bits) :-
    foldl(add_status_bit, Statuses, 0, Bits).

add_status_bit(Status, Bits0, Bits) :-
    memberchk(Status-Bit, [success-1, failure-2, running-4]),
    Bits is Bits0 \/ Bit.

known(Key, Id, Hidden, Hidden) :-
    Hidden = hidden(_, _, Added, _),
    memberchk(variable(Id, Key, _, _, _, _), Added).

added(Variable, hidden(Declared, Count, Added, Goals),
      hidden(Declared, Id, [Variable|Added], Goals)) :-
    Id is Count + 1,
    arg(1, Variable, Id).
