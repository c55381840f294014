:- module(bt_btcpp_problems,
          [ refuse/2,                   % +Problem, +At
            print_warnings/1,           % +Warnings
            cannot_save/2,              % +What, +Why
            limit/2,                    % ?Name, ?Most
            within_limit/3              % +Name, +Amount, +At
          ]).
:- use_module(library(lists), [member/2]).

/** <module> What the XML reader and writer refuse or warn of, and their words for it

A place in a document is written at(File, Line).
*/

%!  refuse(+Problem, +At) is det.
%
%   Throws the error for Problem at the place At.

refuse(Problem, none) :-               % in a document that is still to be saved
    !,
    refuse(Problem, at(none, 0)).
refuse(Problem, at(File, Line)) :-
    formal(Problem, Formal),
    throw(error(Formal, file(File, Line, -1, _))).

formal(missing(Type, Name), existence_error(Type, Name)) :- !.
formal(limit(Name), resource_error(btcpp(Name))) :- !.
formal(Problem, syntax_error(btcpp(Problem))).

%!  print_warnings(+Warnings) is det.
%
%   Warnings holds warning(Problem, At). A problem that comes again is printed once.

print_warnings(Warnings) :-
    sort(1, @<, Warnings, Distinct),
    sort(2, @=<, Distinct, InOrder),
    forall(member(warning(Problem, at(File, Line)), InOrder),
           print_message(warning, btcpp(Problem, File:Line))).

%!  cannot_save(+What, +Why) is det.
%
%   Throws the error for a part of a tree that has no equal in XML.

cannot_save(What, Why) :-
    throw(error(domain_error(btcpp_node, What), btcpp_save(Why))).

%!  limit(?Name, ?Most) is nondet.

limit(bytes, 67_108_864).
limit(depth, 1000).
limit(nodes, 1_000_000).
limit(script_length, 100_000).
limit(script_depth, 200).

%!  within_limit(+Name, +Amount, +At) is det.

within_limit(Name, Amount, At) :-
    limit(Name, Most),
    (   Amount =< Most
    ->  true
    ;   refuse(limit(Name), At)
    ).

:- multifile prolog:message//1, prolog:error_message//1.

prolog:error_message(syntax_error(btcpp(Problem))) -->
    problem(Problem).
prolog:message(btcpp(Problem, Place)) -->
    [ url(Place), ': ' ],
    warning(Problem).
prolog:message(btcpp_fixed_keys(Keys)) -->
    [ 'In this proof the nodes that have ~q as ports never write them.'-[Keys], nl,
      'If one does, say how by environment_update/1, or give facts([]) to call the hooks'
    ].
prolog:message(error(domain_error(verifiable, script_writes(Key)), Context)) -->
    { Context == btcpp_script },
    [ 'The key ~q is written by a script that runs as a hook, and read by the proof.'-[Key], nl,
      'Give the option facts([]) to call the hooks, or declare the script\'s keys with types'
    ].
prolog:message(error(resource_error(btcpp(Name)), file(File, Line, _, _))) -->
    { limit(Name, Most) },
    [ url(File:Line), ': ' ],
    too_much(Name, Most).
prolog:message(error(domain_error(btcpp_node, What), Context)) -->
    { subsumes_term(btcpp_save(_), Context),
      Context = btcpp_save(Why)
    },
    [ 'Cannot save ~W as BehaviorTree.CPP XML: '-[What, [quoted(true), max_depth(8)]] ],
    reason(Why).

too_much(bytes, Most) -->
    [ 'The file is larger than ~D bytes'-[Most] ].
too_much(depth, Most) -->
    [ 'Nodes or includes nest more than ~D deep'-[Most] ].
too_much(nodes, Most) -->
    [ 'The trees have more than ~D nodes once their sub-trees are expanded'-[Most] ].
too_much(script_length, Most) -->
    [ 'The script is longer than ~D characters'-[Most] ].
too_much(script_depth, Most) -->
    [ 'The script nests more than ~D deep'-[Most] ].

problem(xml(Message)) -->
    [ 'Malformed XML: ~w'-[Message] ].
problem(declaration(Keyword)) -->
    [ 'XML declarations such as <!~w> are not read'-[Keyword] ].
problem(one_root) -->
    [ 'The document must be one <root> element' ].
problem(encoding(Name)) -->
    [ 'The encoding ~w is not supported: save the file as UTF-8'-[Name] ].
problem(element(Tag, Parent)) -->
    [ '<~w> has no meaning in <~w>'-[Tag, Parent] ].
problem(attribute(Name, Tag)) -->
    [ '<~w> has no attribute ~w'-[Tag, Name] ].
problem(required(Name, Tag)) -->
    [ '<~w> needs the attribute ~w'-[Tag, Name] ].
problem(value(Name, Text, Type)) -->
    [ '~w="~w" is not '-[Name, Text] ],
    type(Type).
problem(children(Tag, Least, Most, Found)) -->
    [ '<~w> takes '-[Tag] ],
    children(Least, Most),
    [ ', not ~D'-[Found] ].
problem(threshold(Name, Value, Count)) -->
    [ '~w="~w" is more than the number of children, ~D'-[Name, Value, Count] ].
problem(duplicate(What, Name)) -->
    [ 'The ~w ~w is given twice'-[What, Name] ].
problem(cycle(What, Names)) -->
    { atomic_list_concat(Names, ' -> ', Path) },
    [ 'Cycle of ~w: ~w'-[What, Path] ].
problem(main_tree([])) -->
    !,
    [ 'There is no <BehaviorTree>' ].
problem(main_tree(Names)) -->
    [ 'Say which of ~q is the main tree, by main_tree_to_execute or the option main/1'-[Names] ].
problem(unsupported(What)) -->
    [ 'Not supported: ~w'-[What] ].
problem(script(Code, Expected)) -->
    [ 'Script "~w": expected ~w'-[Code, Expected] ].

warning(which_nav2) -->
    [ '<RoundRobin> always wraps round in Nav2 up to Kilted, and from Lyrical on only with', nl,
      'wrap_around="true". Lyrical is assumed: say which you run by the option nav2(Release),', nl,
      'as in nav2(jazzy)'
    ].
warning(no_wrap_around_in(Release)) -->
    [ 'Nav2 ~w refuses a <RoundRobin> with the port wrap_around'-[Release] ].
warning(own(Type, Name)) -->
    [ 'Nav2\'s <~w> has no port ~w, so this is taken for a node of your own'-[Type, Name] ].
warning(enumerator(Name)) -->
    [ 'Nothing sets ~w. If it is an enumerator, give its value by the option '-[Name],
      'blackboard([const(~q, Value)])'-[Name]
    ].
warning(draft(ID, Error)) -->
    [ 'The tree ~q is left undefined:'-[ID], nl ],
    prolog:translate_message(Error).
warning(replaced(ID, at(File, Line))) -->
    [ 'This tree ~q is passed over for another of that ID at '-[ID], url(File:Line) ].
warning(bare_port(Name, Text)) -->
    [ '~w="~w" is read as a reference, as in format 3, but the file needs version 4,'-[Name, Text],
      nl, 'where it is a literal. If that is meant, give <root> the attribute BTCPP_format="4"'
    ].
warning(misspelt(Name, Meant)) -->
    [ 'The attribute ~w is ignored. Did you mean ~w?'-[Name, Meant] ].
warning(element(Tag, Parent)) -->
    [ '<~w> has no meaning in <~w>, and is ignored'-[Tag, Parent] ].
warning(format(Format)) -->
    [ 'BTCPP_format="~w" is not known, and is read as 4'-[Format] ].

children(0, 0) --> !, [ 'no children' ].
children(1, 1) --> !, [ 'one child' ].
children(N, N) --> !, [ '~D children'-[N] ].
children(Least, inf) --> !, [ '~D or more children'-[Least] ].
children(Least, Most) --> [ '~D to ~D children'-[Least, Most] ].

type(boolean) --> [ 'true or false' ].
type(integer) --> [ 'an integer' ].
type(nonneg) --> [ 'an integer from 0 to 4294967295' ].
type(float) --> [ 'a number' ].
type(positive) --> [ 'a number above 0' ].
type(status) --> [ 'SUCCESS, FAILURE, RUNNING or SKIPPED' ].
type(reference) --> [ 'a {key}' ].
type(key) --> [ 'the name of a key' ].
type(queue(Type)) --> [ 'a list with ; between items, each ' ], type(Type).

reason(no_equal) -->
    [ 'it has no equal there' ].
reason(variables) -->
    [ 'it holds Prolog variables' ].
reason(name) -->
    [ 'that name is not allowed there' ].
reason(size) -->
    [ 'written out, it would be too long' ].
reason(unreadable(Formal)) -->
    [ 'the file could not be loaded again. ' ],
    (   { Formal = resource_error(btcpp(Name)), limit(Name, Most) }
    ->  too_much(Name, Most)
    ;   prolog:translate_message(error(Formal, _))
    ).
reason(text) -->
    [ 'XML cannot hold that text' ].
