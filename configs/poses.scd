// A note for each pose, for as long as it is held. The faster the body, the brighter the note.
//
//   sclang configs/poses.scd              (or evaluate the block in the IDE)
//   mocap-stream demo --osc 127.0.0.1:57120
(
var performers = 2;

s.waitForBoot {
	SynthDef(\pose, { |freq = 220, speed = 0, gate = 1|
		var cutoff = Lag.kr(speed, 0.3).linexp(0, 1.5, 800, 6000);
		var tone = LPF.ar(Saw.ar(freq * [0.997, 1.003]), cutoff);
		Out.ar(0, tone * EnvGen.kr(Env.asr(0.02, 0.15, 0.4), gate, doneAction: Done.freeSelf));
	}).add;
	s.sync;

	(1..performers).do { |number|
		var voice;
		var silence = { voice !? (_.release); voice = nil };
		var on = { |name, action|
			var address = "/mocap/%/%".format(number, name);
			OSCdef(address.asSymbol, { |message| action.valueArray(message.drop(1)) }, address);
		};

		on.("enter", { |slug, index|
			var freq = Scale.majorPentatonic.degreeToFreq((index - 1) % 15, 48.midicps, 0);
			silence.();
			voice = Synth(\pose, [freq: freq]);
			"enter: % %".format(number, slug).postln;
		});
		on.("exit", { |slug, reason|
			silence.();
			"exit: % % %".format(number, slug, reason).postln;
		});
		// State is repeated every second, so a lost exit cannot leave a note sounding.
		on.("held", { |index| if(index == 0, silence) });
		on.("body/speed", { |speed| voice !? (_.set(\speed, speed)) });
	};
	"listening: %".format(NetAddr.langPort).postln;
};
)
