:- module(bt_behaverify_parser,
          [ parse_model/2               % +Tokens, -Model
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3]).
:- use_module(code_parser).
:- use_module(problems, [refuse/2]).

/** <module> The sections of a .tree file

What a variable is given, in a declaration or a statement, is one of:

  - assign(Cases, Codes), where a case is `Condition-Codes`, and several codes are a choice
  - cells(Default, Entries), where Default is an assign/2 or `none`, and an entry is
    entry(Indices, Assign) or entries(Loop, Entry)
  - iterative(Variable, Conditionals, Assign), where a conditional is `Condition-Assign`
*/

%!  parse_model(+Tokens:list, -Model:dict) is det.
%
%   Model has a key for each section of the file.

parse_model(Tokens, Model) :-
    phrase(model(Model), Tokens).

model(model{ options: Options, enumerations: Enumerations, constants: Constants,
             variables: Variables, updates: Updates, leaves: Leaves, sub_trees: SubTrees,
             monitors: Monitors, root: Root, prerequisite: Prerequisite,
             specifications: Specifications }) -->
    block(configuration, many(option, Options)),
    block(enumerations, commas(enumeration, Enumerations)),
    block(constants, commas(constant, Constants)),
    block(variables, blocks(variable, variable, Variables)),
    block(environment_update, variable_statements(Updates)),
    ( next(monitors) -> block(monitors, blocks(monitor, monitor, Monitors)) ; { Monitors = [] } ),
    block(checks, blocks(check, check([bl]), Checks)),
    block(environment_checks, blocks(environment_check, check([bl, env]), Sensors)),
    block(actions, blocks(action, action, Actions)),
    block(sub_trees, blocks(sub_tree, sub_tree, SubTrees)),
    block(tree, node(Root)),
    block(tick_prerequisite, code(Prerequisite)),
    block(specifications, many(specification, Specifications)),
    token(end(file)),
    { append(Sensors, Actions, Others),
      append(Checks, Others, Leaves)
    }.

%   block(+Keyword, :Body)// is `Keyword { Body }`, optionally followed by `end_Keyword`.

block(Keyword, Body) -->
    token(Keyword),
    token('{'),
    call(Body),
    token('}'),
    (   [End-_],
        { atom(End), atom_concat(end_, Keyword, End) }
    ->  []
    ;   []
    ).

blocks(Keyword, Item, Items) -->
    (   next(Keyword)
    ->  { Items = [First|More] },
        block(Keyword, call(Item, First)),
        blocks(Keyword, Item, More)
    ;   { Items = [] }
    ).

%   many(:Item, -Items)// reads items up to the closing brace; commas//2 has commas between them.

many(Item, Items) -->
    (   next('}')
    ->  { Items = [] }
    ;   { Items = [First|More] },
        call(Item, First),
        many(Item, More)
    ).

commas(Item, Items) -->
    (   next('}')
    ->  { Items = [] }
    ;   { Items = [First|More] },
        call(Item, First),
        many(after_comma(Item), More)
    ).

after_comma(Item, Value) -->
    ( [','-_] -> call(Item, Value) ; expected([',', '}']) ).

next(Token, Tokens, Tokens) :-
    Tokens = [Token-_|_].

one_of(Words, Word) -->
    ( [Word-_], { memberchk(Word, Words) } -> [] ; expected(Words) ).

flag(Word, Present) -->
    ( [Word-_] -> { Present = true } ; { Present = false } ).

unsupported(Feature) -->
    ( [Feature-At] -> { refuse(At, domain_error(supported_feature, Feature)) } ; [] ).

reference(Name-At) -->
    identifier(Name, At).

option(Option) -->
    unsupported(hypersafety),
    one_of([neural, use_reals], Option).

enumeration(Name-At) -->
    ( [String-At], { string(String) } -> { atom_string(Name, String) } ; expected([a(quotation)]) ).

constant(constant(At, Name, Literal)) -->
    identifier(Name, At),
    token(:=),
    ( \+ next('('), code(Literal), { Literal = literal(_, _, _) } -> [] ; expected([a(literal)]) ).

type(Type) -->
    one_of(['INT', 'ENUM', 'BOOLEAN', 'REAL'], Word),
    { type_word(Word, Type) }.

type_word('INT', int).
type_word('ENUM', enum).
type_word('BOOLEAN', bool).
type_word('REAL', real).

variable(variable{at: At, name: Name, owner: Owner, form: Form, shape: Shape, given: Given}) -->
    one_of([bl, local, env], Owner),
    identifier(Name, At),
    one_of(['VAR', 'FROZENVAR', 'DEFINE', 'NEURAL'], Word),
    variable(Word, Form, Shape, Given).

variable('VAR', stored(writable, Domain), Size, Given) -->
    domain(Domain),
    contents(Size, Given).
variable('FROZENVAR', stored(frozen, Domain), Size, Given) -->
    domain(Domain),
    contents(Size, Given).
variable('DEFINE', defined(Type), Size, Given) -->
    type(Type),
    optional(static),
    contents(Size, Given).
variable('NEURAL', Kind, Size, network(Inputs, Source)) -->
    one_of([classification, regression], Mode),
    (   { Mode == classification }
    ->  { Kind = classifier(Classes), Size = scalar },
        token('{'), codes(Classes), token('}'),
        block(inputs, codes(Inputs))
    ;   { Kind = regressor(Type), Size = array(Count) },
        one_of(['INT', 'REAL'], Word),
        { type_word(Word, Type) },
        block(inputs, codes(Inputs)),
        block(num_outputs, code(Count))
    ),
    block(config, network_encoding),
    block(source, code(Source)).

%   How BehaVerify would write the network as SMV. We run the network itself.
network_encoding -->
    one_of([table, real, float, fixed, fixed_direct], _),
    many(code, _).

domain(Domain) -->
    one_of(['[', '{', 'BOOLEAN', 'INT', 'REAL'], Token),
    (   { Token == '[' }
    ->  { Domain = range(Low, High) },
        code(Low), token(','), code(High), token(']')
    ;   { Token == '{' }
    ->  { Domain = set(Codes) },
        codes(Codes), token('}')
    ;   { type_word(Token, Type), Domain = all(Type) }
    ).

contents(Size, Given) -->
    (   [array-_]
    ->  { Size = array(Count) },
        code(Count),
        (   ( next(default) ; next(iterative_assign) )
        ->  given(Given)
        ;   expected([default, iterative_assign])
        )
    ;   { Size = scalar },
        assign(Given)
    ).

given(Given) -->
    (   [iterative_assign-_]
    ->  { Given = iterative(Variable, Conditionals, Assign) },
        token(','),
        identifier(Variable, _),
        conditionals(Conditionals),
        assign(Assign)
    ;   next(default)
    ->  { Given = cells(Default, Entries) },
        block(default, assign(Default)),
        entries(Entries)
    ;   ( next(constant_index) ; next(index_of) ; next('(') )
    ->  { Given = cells(none, Entries) },
        entries(Entries)
    ;   assign(Given)
    ).

conditionals(Conditionals) -->
    (   next(condition)
    ->  { Conditionals = [Condition-Assign|More] },
        block(condition, code(Condition)),
        assign(Assign),
        conditionals(More)
    ;   { Conditionals = [] }
    ).

entries(Entries) -->
    indexing(Indexing),
    many(entry(Indexing), Entries).

entry(Indexing, Entry) -->
    (   ['('-_]
    ->  { Entry = entries(Loop, Inner) },
        token(loop), token(','), loop_head(Loop), entry(Indexing, Inner), token(')')
    ;   { Entry = entry(Indices, Assign) },
        block(index_of, codes(Codes)),
        { maplist(indexed(Indexing), Codes, Indices) },
        assign(Assign)
    ).

assign(assign(Cases, Default)) -->
    block(assign, cases(codes, Cases, Default)).

cases(Result, Cases, Default) -->
    (   next(case)
    ->  { Cases = [Condition-Value|More] },
        block(case, code(Condition)),
        block(result, call(Result, Value)),
        cases(Result, More, Default)
    ;   next(result)
    ->  { Cases = [] },
        block(result, call(Result, Default))
    ;   expected([case, result])
    ).

variable_statements(Statements) -->
    blocks(variable_statement, variable_statement, Statements).

variable_statement(set(At, Name, Instant, Given)) -->
    flag(instant, Instant),
    identifier(Name, At),
    given(Given).

check(Readable, leaf(At, Name, Parameters, check(Readable, Reads, Condition))) -->
    identifier(Name, At),
    block(arguments, commas(parameter, Parameters)),
    block(read_variables, commas(reference, Reads)),
    block(condition, code(Condition)).

action(leaf(At, Name, Parameters, action(Locals, Reads, Writes, Initials, Update))) -->
    identifier(Name, At),
    block(arguments, commas(parameter, Parameters)),
    block(local_variables, commas(reference, Locals)),
    block(read_variables, commas(reference, Reads)),
    block(write_variables, commas(reference, Writes)),
    block(initial_values, variable_statements(Initials)),
    block(update, update(Update)).

parameter(Name-Type) -->
    identifier(Name, _),
    token(:=),
    type(Type).

update(update(Before, return(Cases, Default), After)) -->
    statements(Before),
    block(return_statement, cases(status, Cases, Default)),
    statements(After).

status(Status) -->
    one_of([success, failure, running], Status).

statements(Statements) -->
    (   next(Keyword),
        { statement_block(Keyword, Statement, Body) }
    ->  { Statements = [Statement|More] },
        block(Keyword, Body),
        statements(More)
    ;   { Statements = [] }
    ).

statement_block(variable_statement, Statement, variable_statement(Statement)).
statement_block(read_environment, Statement, read_environment(Statement)).
statement_block(write_environment, Statement, write_environment(Statement)).
statement_block(monitor_statement, Statement, monitor_statement(Statement)).

%   BehaVerify takes the code for an LTL formula, whichever keyword stands before it.
monitor(monitor(At, Name, answers(Unsafe, Safe, Unknown), Code)) -->
    identifier(Name, At),
    answer(safe, Safe),
    answer(unsafe, Unsafe),
    answer(unknown, Unknown),
    specification(specification(_, Code)).

answer(Word, Code) -->
    token('('), token(Word), token(:), code(Code), token(')').

monitor_statement(ask(Monitor, Target, Mode, Reset)) -->
    reference(Monitor),
    ( next(monitor_variable) -> block(monitor_variable, reference(Target)) ; { Target = none } ),
    one_of([commit, test], Mode),
    one_of([no_reset, reset_on_failure, reset], Reset).

read_environment(read(Outcome, Unreliable, Condition, Statements)) -->
    identifier(_, _),
    (   next(condition_variable)
    ->  block(condition_variable, outcome(Outcome))
    ;   { Outcome = none }
    ),
    block(condition, read_condition(Unreliable, Condition)),
    variable_statements(Statements).

outcome(outcome(At, Name, Index)) -->
    (   ['('-_]
    ->  indexing(Indexing), identifier(Name, At), token(','), code(Code), token(')'),
        { indexed(Indexing, Code, Index) }
    ;   identifier(Name, At),
        { Index = none }
    ).

read_condition(Unreliable, Condition) -->
    flag(non_determinism, Unreliable),
    ( { Unreliable == true } -> token(',') ; [] ),
    code(Condition).

write_environment(write(Statements)) -->
    identifier(_, _),
    variable_statements(Statements).

sub_tree(sub_tree(At, Name, Root)) -->
    identifier(Name, At),
    node(Root).

node(Node) -->
    (   next(composite)
    ->  block(composite, composite(Node))
    ;   next(decorator)
    ->  block(decorator, decorator(Node))
    ;   next(insert)
    ->  { Node = insert(At, Name) },
        block(insert, identifier(Name, At))
    ;   { Node = instance(At, Name, Leaf, Arguments) },
        identifier(Name, At),
        ( [(:)-_] -> reference(Leaf) ; { Leaf = Name-At } ),
        token('{'), commas(code, Arguments), token('}')
    ).

composite(branch(At, Name, composite(Kind, Memory), Children)) -->
    identifier(Name, At),
    one_of([sequence, selector, parallel], Word),
    (   { Word == parallel }
    ->  { Kind = parallel(Policy) },
        token(policy),
        one_of([success_on_all, success_on_one], Policy)
    ;   { Kind = Word }
    ),
    (   next(children)
    ->  { Memory = none }
    ;   one_of([children, with_partial_memory, with_true_memory], Memory)
    ),
    block(children, children(Children)).

children([Child|Children]) -->
    node(Child),
    many(node, Children).

decorator(branch(At, Name, Kind, [Child])) -->
    identifier(Name, At),
    one_of(['X_is_Y', inverter, repeat, one_shot], Word),
    decorator(Word, Kind),
    block(child, node(Child)).

decorator('X_is_Y', x_is_y(X, Y)) -->
    token('X'), status(X), token('Y'), status(Y).
decorator(inverter, inverter) -->
    [].
decorator(repeat, repeat(Count, per_tick)) -->
    ( [Count-_], { integer(Count), Count > 0 } -> [] ; expected([a('positive integer')]) ).
decorator(one_shot, one_shot(Mode)) -->
    one_of([success_only, failure_only, success_failure], Mode).

specification(specification(Logic, Code)) -->
    (   next(Keyword),
        { logic(Keyword, Logic) }
    ->  block(Keyword, code(Code))
    ;   expected(['INVARSPEC', 'CTLSPEC', 'LTLSPEC', '}'])
    ).

logic('INVARSPEC', invariant).
logic('CTLSPEC', ctl).
logic('LTLSPEC', ltl).
