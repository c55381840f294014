:- module(bt_btcpp_scopes,
          [ root_scope/1,               % -Scope
            enter_scope//6,             % +ID, +Autoremap, +Ports, +At, +Outer, -Scope
            resolve_keys/3,             % +Scope, +Ports0, -Ports
            own_key/3,                  % +Scope, +Name, -Key
            fresh_key/3                 % +Scope, +Stem, -Key
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(terms), [mapsubterms/3]).

/** <module> The blackboards of sub-trees, laid out in the one blackboard of an agent

Remapping is resolved as the tree is loaded. What remains private to a use of a sub-tree gets a key
such as 'Dock::2/speed', where the number tells the uses apart.
*/

%!  root_scope(-Scope) is det.

root_scope(scope('', Remapped, none, count(0))) :-
    list_to_assoc([], Remapped).

%!  enter_scope(+ID, +Autoremap, +Ports, +At, +Outer, -Scope)// is det.
%
%   Scope is that of one use of the sub-tree ID. Ports are resolved in Outer already. Gives
%   initial(Key, Text, At) for each port that is a literal.

enter_scope(ID, Autoremap, Ports, At, Outer, scope(Prefix, Remapped, Shared, Counter)) -->
    { Outer = scope(_, _, _, Counter),
      fresh_key(Outer, ID, Use),
      atom_concat(Use, /, Prefix),
      maplist(remapping(Prefix), Ports, Pairs),
      list_to_assoc(Pairs, Remapped),
      (   Autoremap == true
      ->  Shared = Outer
      ;   Shared = none
      )
    },
    foldl(initial(Prefix, At), Ports).

remapping(_, Name={Key}, Name-Key) :-
    !.
remapping(Prefix, Name=_, Name-Key) :-
    atom_concat(Prefix, Name, Key).

initial(_, _, _={_}) -->
    !.
initial(Prefix, At, Name=Text) -->
    { atom_concat(Prefix, Name, Key) },
    [initial(Key, Text, At)].

%!  resolve_keys(+Scope, +Ports0, -Ports) is det.
%
%   Ports is Ports0 with the names in references and scripts replaced by the agent's keys.

resolve_keys(Scope, Ports0, Ports) :-
    mapsubterms(resolved(Scope), Ports0, Ports).

resolved(Scope, {Name}, {Key}) :-
    key(Scope, Name, Key).
resolved(Scope, key(Name), key(Key)) :-
    key(Scope, Name, Key).

key(scope(Prefix, Remapped, Shared, _), Name, Key) :-
    (   atom_concat(@, Global, Name)
    ->  root_key(Global, Key)
    ;   get_assoc(Name, Remapped, Outer)
    ->  Key = Outer
    ;   Shared \== none,
        \+ sub_atom(Name, 0, _, _, '_')
    ->  key(Shared, Name, Key)
    ;   Prefix == ''
    ->  root_key(Name, Key)
    ;   atom_concat(Prefix, Name, Key)
    ).

% These are values in a blackboard expression, and cannot name a variable.
root_key(Name, Key) :-
    (   memberchk(Name, [success, failure, running, true, false])
    ->  atom_concat(@, Name, Key)
    ;   Key = Name
    ).

%!  own_key(+Scope, +Name, -Key) is semidet.
%
%   Name stands for Key, an entry of Scope itself.

own_key(Scope, Name, Key) :-
    Scope = scope(Prefix, _, _, _),
    key(Scope, Name, Key),
    ( root_key(Name, Key), Prefix == '' ; atom_concat(Prefix, Name, Key) ),
    !.

%!  fresh_key(+Scope, +Stem, -Key) is det.
%
%   Key is unlike any other in the tree.

fresh_key(scope(_, _, _, Counter), Stem, Key) :-
    arg(1, Counter, Count0),
    Count is Count0 + 1,
    setarg(1, Counter, Count),
    atomic_list_concat([Stem, '::', Count], Key).
