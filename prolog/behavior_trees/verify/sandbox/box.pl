:- module(bt_verify_box,
          [ with_box/3,                 % +Settings, -Box, :Goal
            box_setting/2,              % +Box, ?Setting
            box_variables/2,            % +Box, -Variables
            box_variable/3,             % +Box, +Name, -Value
            set_box_variable/3,         % +Box, +Name, +Value
            add_bytes/2,                % +Box, +Bytes
            take_new_bytes/2,           % +Box, -Bytes
            note/2,                     % +Box, +Note
            is_new_note/2,              % +Box, +Note
            noted/2,                    % +Box, ?Note
            refuse_hook/2,              % +Box, +Why
            must_not_be_refused/1       % +Box
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../foreign', [calling_node/1]).

/** <module> The module that holds a sandbox's copies, and what the sandbox remembers

A box is the name of that module. It has settings, which never change, variables, which only the
searching thread has, and notes of what the hooks did. Notes are in a trie, so that neither
backtracking nor a hook's own snapshot/1 undoes them.
*/

:- meta_predicate with_box(+, -, 0).

:- dynamic
    setting/3,                          % Box, Name, Setting
    spare_box/1.

first_variables(
    variables{ installed:versions(),    % the version of each predicate among the facts
               copied:versions(),       % and of its working copy
               changes:none,            % the trie of versions.pl
               has_working_copies:false,
               keeps_working_copies:false,
               has_tables:false,
               checks:[],               % this tick's as_found/1, globals/1, set/1 and tables/2
               solutions:0,             % how many the environment has given
               is_by_facts:true,        % whether only the facts have decided what a goal did
               writes:[],               % what the environment will write to the blackboard
               bytes:0,                 % an estimate of the memory of the facts' new versions
               truths:[]                % the goals that were true at the start of the tick
             }).

%!  with_box(+Settings:list, -Box:atom, :Goal) is semidet.
%
%   Calls Goal once, with an empty Box.

with_box(Settings, Box, Goal) :-
    setup_call_cleanup(open_box(Settings, Box), once(Goal), close_box(Box)).

open_box(Settings, Box) :-
    (   retract(spare_box(Box))
    ->  true
    ;   flag('$bt_sandboxes', Number, Number + 1),
        atom_concat(bt_sandbox_, Number, Box),
        set_module(Box:base(system))
    ),
    trie_new(Notes),
    forall(member(Setting, [notes(Notes)|Settings]),
           ( functor(Setting, Name, _),
             assertz(setting(Box, Name, Setting))
           )),
    first_variables(Variables),
    nb_setval(Box, Variables).

% A thread, an engine or an alarm that a hook has left behind may still call into the module.
% Destroying it could crash that caller, and using it again would let it into another search.
close_box(Box) :-
    ( noted(Box, may_outlive_search) -> Reuse = true ; Reuse = assertz(spare_box(Box)) ),
    nb_delete(Box),
    retractall(setting(Box, _, _)),
    forall(( current_predicate(Box:Name/Arity),
             functor(Head, Name, Arity),
             predicate_property(Box:Head, implementation_module(Box))
           ),
           ( retractall(Box:Head), abolish(Box:Name/Arity) )),
    call(Reuse).

%!  box_setting(+Box, +Setting) is nondet.

box_setting(Box, Setting) :-
    functor(Setting, Name, _),
    setting(Box, Name, Setting).

%!  box_variables(+Box, -Variables:dict) is det.
%!  box_variable(+Box, +Name, -Value) is det.
%!  set_box_variable(+Box, +Name, +Value) is det.
%
%   Neither is a copy. Only what changes the state uses a variable, so in another thread or an
%   engine these refuse the hook.

box_variables(Box, Variables) :-
    (   nb_current(Box, Variables)
    ->  true
    ;   refuse_hook(Box, thread)
    ).

box_variable(Box, Name, Value) :-
    (   nb_current(Box, Variables)
    ->  get_dict(Name, Variables, Value)
    ;   refuse_hook(Box, thread)
    ).

set_box_variable(Box, Name, Value) :-
    (   nb_current(Box, Variables)
    ->  nb_set_dict(Name, Variables, Value)
    ;   refuse_hook(Box, thread)
    ).

%!  add_bytes(+Box, +Bytes:evaluable) is det.
%!  take_new_bytes(+Box, -Bytes) is det.
%
%   Bytes estimates the memory that the search has taken in Prolog since it last asked.

add_bytes(Box, More) :-
    box_variable(Box, bytes, Bytes0),
    Bytes is Bytes0 + More,
    set_box_variable(Box, bytes, Bytes).

take_new_bytes(Box, Bytes) :-
    box_variable(Box, bytes, Bytes),
    (   Bytes == 0
    ->  true
    ;   set_box_variable(Box, bytes, 0)
    ).

%!  note(+Box, +Note) is det.
%!  is_new_note(+Box, +Note) is semidet.
%!  noted(+Box, ?Note) is nondet.

note(Box, Note) :-
    ignore(is_new_note(Box, Note)).

is_new_note(Box, Note) :-
    notes(Box, Notes),
    trie_insert(Notes, Note).

noted(Box, Note) :-
    notes(Box, Notes),
    trie_gen(Notes, Note).

notes(Box, Notes) :-
    setting(Box, notes, notes(Notes)),
    !.

%!  refuse_hook(+Box, +Why) is det.
%!  must_not_be_refused(+Box) is det.
%
%   The first refusal is noted as `refusal(Why, NodeId)`, since the hook may catch the error. One in
%   another thread also interrupts the search, which may be waiting for that thread's answer. A
%   thread that has outlived the search gets the error too, although nothing is noted any more.

refuse_hook(Box, Why) :-
    (   noted(Box, refusal(_, _))
    ->  true
    ;   calling_node(Id),
        note(Box, refusal(Why, Id)),
        forall(( box_setting(Box, thread(Searcher)), \+ thread_self(Searcher) ),
               thread_signal(Searcher, must_not_be_refused(Box)))
    ),
    must_not_be_refused(Box),
    throw(error(domain_error(verifiable, Why), _)).

must_not_be_refused(Box) :-
    (   noted(Box, refusal(Why, _))
    ->  throw(error(domain_error(verifiable, Why), _))
    ;   true
    ).
