// Plays the samples that the engine mixes.

/** Seconds of sound that are kept in hand against late frames, and the most that may be. */
const SOUND_LEAD = 0.05;
const SOUND_MOST_AHEAD = 0.25;

const speakers = {
  next: 0,

  /** `samples` are 16-bit, left and right in turn. */
  play(samples, sampleRate) {
    // Browsers allow sound only once the user has done something.
    if (!samples.length || navigator.userActivation?.hasBeenActive === false) return;
    const context = (this.context ??= new AudioContext({ sampleRate }));
    if (context.state === "suspended") context.resume();
    if (this.next < context.currentTime) this.next = context.currentTime + SOUND_LEAD;
    if (this.next > context.currentTime + SOUND_MOST_AHEAD) return;
    const buffer = context.createBuffer(2, samples.length / 2, sampleRate);
    for (const side of [0, 1]) {
      const channel = buffer.getChannelData(side);
      for (let index = 0; index < channel.length; index++) channel[index] = samples[2 * index + side] / 32768;
    }
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.next);
    this.next += buffer.duration;
  },
};
