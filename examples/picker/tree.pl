% The picker's tree. Edit it while examples/picker.pl runs: the robot takes it up in mid-errand.

:- use_module('../../prolog/behavior_trees').

% A device takes a while to confirm a cancel. Until then the nodes above start nothing else.
:- define_tree(job(Device, Task),
       on_halt(action(cancel(Device)), action(perform(Device, Task)))).

:- define_tree(picker,
       preemptive_selector(
           [ sequence([condition(parcel_offered), insert(job(arm, take_parcel))]),
             with(order(Shelf),
                  sequence(with_partial_memory,
                           [ insert(job(base, drive(Shelf, slowly))),
                             insert(job(arm, pick(Shelf)))
                           ]))
           ]),
       [ upgrade(true),
         specifications(
             [ named('the arm never moves while the base is still stopping',
                     invariant(\+ (goal(device(base, stopping)), goal(device(arm, moving))))),
               named('one device at a time',
                     invariant(\+ (goal(device(base, _)), goal(device(arm, _)))))
             ])
       ]).
