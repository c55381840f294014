:- module(bt_behaverify_scope,
          [ model_scope/4,              % +Names, +Dialect, +Directory, -Scope
            name_table/2,               % +Entries, -Table
            bind/4,                     % +Name, +Meaning, +Scope0, -Scope
            meaning/4,                  % +At, +Name, +Scope, -Meaning
            node_locals/4,              % +At, +Name, +Scope, -Locals
            note_access/4,              % +At, +Name, +Owner, +Scope
            note_unlisted/3,            % +At, +Name, +Scope
            scope_warnings/2,           % +Scope, -Warnings
            term_count/2,               % +Term, -Count
            count_terms/3               % +At, +Terms, +Scope
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(terms), [term_size/2]).
:- use_module(problems, [refuse/2]).
:- use_module(store, [empty_store/1]).

/** <module> What a name means at one place in a model

A scope is a dict:

  | names    | the model's constants, enumerations and variables, each with its meaning |
  | nodes    | each node's name with a list of local variables for every node so called |
  | monitors | each monitor's name with what monitors.pl made of it |
  | bindings | arguments, loop variables and local variables, which hide `names` |
  | access   | `all`, or only(Owners, Listed): what BehaVerify allows this place to read |
  | place    | `declaration`, `tick`, `static`, `monitor`, or specification(Logic) |
  | dialect  | whose division applies |
  | stage    | the stage at which variables are read, or `last` |
  | choices  | whether several values may stand for one |
  | copies   | how many times the loops around this place repeat it |
  | directory | where the model's file is |
  | store    | the declarations made so far |
  | tally    | what is left of the expansion limit, and the first use that `access` forbids |

A meaning is value(Value), local(Declaration), or variable(Variable), which stays unbound until the
declaration has been translated.
*/

%!  model_scope(+Names:dict, +Dialect, +Directory, -Scope:dict) is det.
%
%   Its `nodes` and `monitors` are left unbound.

model_scope(Names, Dialect, Directory,
            scope{ names: Names, nodes: _, bindings: [], access: all, place: tick,
                   dialect: Dialect, stage: last, choices: false, copies: 1, store: Store,
                   directory: Directory, monitors: _,
                   tally: tally{terms: Limit, warnings: []} }) :-
    expansion_limit(Limit),
    empty_store(Store).

expansion_limit(4_000_000).

%!  name_table(+Entries:list, -Table:dict) is det.
%
%   Table maps the name of each entry(Name, At, Meaning) to its meaning.

name_table(Entries, Table) :-
    maplist(entry_pair, Entries, Pairs),
    catch(dict_pairs(Table, table, Pairs), error(duplicate_key(Name), _),
          refuse_second(Name, Entries)).

entry_pair(entry(Name, _, Meaning), Name-Meaning).

refuse_second(Name, Entries) :-
    msort(Entries, Sorted),
    second_place(Sorted, Name, At),
    refuse(At, domain_error(behaverify(unique_name), Name)).

second_place([entry(Name, _, _), entry(Name, At, _)|_], Name, At) :-
    !.
second_place([_|Entries], Name, At) :-
    second_place(Entries, Name, At).

%!  bind(+Name, +Meaning, +Scope0, -Scope) is det.

bind(Name, Meaning, Scope0, Scope) :-
    get_dict(bindings, Scope0, Bindings),
    put_dict(bindings, Scope0, [Name-Meaning|Bindings], Scope).

%!  meaning(+At, +Name, +Scope, -Meaning) is det.
%
%   The name of a node means `node`.

meaning(At, Name, Scope, Meaning) :-
    (   get_dict(bindings, Scope, Bindings),
        memberchk(Name-Found, Bindings)
    ->  Meaning = Found
    ;   get_dict(names, Scope, Names),
        get_dict(Name, Names, Found)
    ->  Meaning = Found
    ;   get_dict(Name, Scope.nodes, _)
    ->  Meaning = node
    ;   refuse(At, existence_error(behaverify(name), Name))
    ).

%!  node_locals(+At, +Name, +Scope, -Locals:list(pair)) is det.
%
%   Exactly one node is called Name, and Locals are the bindings of its local variables.

node_locals(At, Name, Scope, Locals) :-
    (   get_dict(Name, Scope.nodes, Nodes)
    ->  (   Nodes = [Locals]
        ->  true
        ;   refuse(At, domain_error(behaverify(unique_node), Name))
        )
    ;   refuse(At, existence_error(behaverify(node), Name))
    ).

%!  note_access(+At, +Name, +Owner, +Scope) is det.
%!  note_unlisted(+At, +Name, +Scope) is det.
%
%   BehaVerify refuses a leaf that uses a variable that it has not listed, or the environment
%   outside the statements meant for it, unless its checks are turned off. Published models do
%   both, and their meaning is plain, so the first such use is only a warning.

note_access(At, Name, Owner, Scope) :-
    get_dict(access, Scope, Access),
    (   Access = only(Owners, Listed),
        \+ allowed(Owner, Name, Owners, Listed)
    ->  note_unlisted(At, Name, Scope)
    ;   true
    ).

allowed(local, _, _, _).
allowed(env, _, Owners, _) :-
    memberchk(env, Owners).
allowed(bl, Name, _, Listed) :-
    get_dict(Name, Listed, _).

note_unlisted(At, Name, Scope) :-
    (   scope_warnings(Scope, [])
    ->  b_set_dict(warnings, Scope.tally, [At-access(Name)])
    ;   true
    ).

%!  scope_warnings(+Scope, -Warnings:list(pair)) is det.

scope_warnings(Scope, Scope.tally.warnings).

%!  term_count(+Term, -Count:positive_integer) is det.
%
%   Roughly the number of names, numbers and calls in Term.

term_count(Term, Count) :-
    term_size(Term, Cells),
    Count is 1 + Cells // 8.

%!  count_terms(+At, +Terms:integer, +Scope) is det.
%
%   Counts Terms against the limit before they are made. Inside loops it looks ahead to every
%   repetition, so that a nest too large to expand is refused in its first round.

count_terms(At, Terms, Scope) :-
    Tally = Scope.tally,
    Left is Tally.terms - Terms,
    expansion_limit(Limit),
    (   Left >= 0,
        Terms * Scope.copies =< Limit
    ->  b_set_dict(terms, Tally, Left)
    ;   refuse(At, resource_error(behaverify(expansion(Limit))))
    ).
