:- module(bt_verify_listeners,
          [ has_listener/1              % +Head
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module('../trace/facts', [is_followed/1]).
:- use_module(reach, [is_library/1]).

/** <module> Noticing that prolog_listen/2 has put a listener on a predicate

A search changes only copies of the facts, so no listener runs, and a real agent may act otherwise.
Prolog does not list listeners. But retractall/1 tells them before it retracts anything, and that
takes a second inference. A limit of one reveals a listener, and stops it before it can act.
*/

%!  has_listener(+Head) is semidet.
%
%   Head is qualified by the module that defines it. Fails for a predicate to which tabling or a
%   trace listens, since such a listener cannot be told from the program's own.

has_listener(Module:Head) :-
    \+ is_library(Module),
    predicate_property(Module:Head, dynamic),
    \+ ( member(Property, [incremental, monotonic]), predicate_property(Module:Head, Property) ),
    \+ is_followed(Module:Head),
    copy_term(Head, Unlikely),
    term_variables(Unlikely, Arguments),
    maplist(=('$no_such_argument'), Arguments),
    \+ sig_atomic(notrace(snapshot(retracts_in_one_inference(Module:Unlikely)))).

% A signal's handler or the debugger would add inferences. So does Prolog the first time that a goal
% under a limit succeeds or fails, which is why two trivial goals go first.
retracts_in_one_inference(Head) :-
    forall(member(Trivial, [true, fail]), ignore(call_with_inference_limit(Trivial, 1000, _))),
    call_with_inference_limit(system:retractall(Head), 1, Result),
    Result \== inference_limit_exceeded.
