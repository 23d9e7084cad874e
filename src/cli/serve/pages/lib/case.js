// The case that a screen is about.

import { Cancelled, ask } from "../parts/dialog.js";
import { address } from "./address.js";
import { call, view } from "./api.js";

/** @typedef {{purpose: string, authorisation: string}} Grounds */

/**
 * What a screen is given. The signal tells that the person has left it.
 * @typedef {object} Visit
 * @property {Session} session
 * @property {Record<string, string | undefined>} values From the address.
 * @property {AbortSignal} signal
 */

/**
 * The duties that may see faces and results.
 * @type {Duty[]}
 */
export const SEEING = ["investigator", "auditor", "reader"];

export class Case {
  /**
   * @param {Views["cases"]} row
   * @param {Views["duties"][]} duties
   */
  constructor(row, duties) {
    this.row = row;
    this.name = row.case_name;
    this.duties = duties.filter((each) => each.case_name === this.name);
    this.isGallery = this.duties.some((each) => each.is_gallery);
  }

  static async all() {
    const [rows, duties] = await Promise.all([view("cases", { order: { opened_at: "desc" } }), view("duties")]);
    return rows.map((row) => new Case(row, duties));
  }

  /**
   * This only decides what is offered. The database decides what is allowed.
   * @param {Duty[]} duties
   */
  has(...duties) {
    return this.duties.some((each) => duties.includes(each.duty));
  }

  get mayInvestigate() {
    return this.has("investigator") && this.row.state === "open";
  }

  get mayManage() {
    return this.has("manager") && this.row.state !== "erased";
  }

  /**
   * @param {string} screen
   * @param {Record<string, string | null | undefined>} [values]
   */
  address(screen, values) {
    return address(screen, { case: this.name, ...values });
  }

  /**
   * @template {keyof Views} Name
   * @param {Name} name
   * @param {import("./api.js").Selection} [selection]
   */
  view(name, selection = {}) {
    return view(name, {
      ...selection,
      where: [["case_name", "=", this.name], ...(selection.where ?? [])],
    });
  }

  /**
   * @template {string} Name
   * @param {Name} name
   * @param {Arguments} [values]
   */
  call(name, values) {
    return call(name, { case_name: this.name, ...values });
  }

  /**
   * Calls a function that the log wants a purpose and an authorisation for.
   * @template {string} Name
   * @param {Name} name
   * @param {Arguments} [values]
   */
  async ask(name, values) {
    return this.call(name, { ...(await this.grounds()), ...values });
  }

  /** @returns {Grounds | null} */
  get statedGrounds() {
    return JSON.parse(sessionStorage.getItem(`grounds ${this.name}`) ?? "null");
  }

  /** They are asked for once in each tab, and stay in sight. */
  async grounds() {
    const grounds = this.statedGrounds ?? (await this.stateGrounds());
    if (!grounds) throw new Cancelled();
    return grounds;
  }

  async stateGrounds() {
    const { purpose, authorisation } = this.statedGrounds ?? {};
    await ask({
      title: "Why are you looking?",
      text: "Every search, and every look at the case’s people and footage, is logged with these. They cannot be erased, so keep personal data out of them.",
      fields: [
        { name: "purpose", label: "Purpose", value: purpose, required: true },
        {
          name: "authorisation",
          label: "Authorisation",
          value: authorisation,
          required: true,
          hint: "The reference of the warrant or order that permits it.",
        },
      ],
      submit: "Continue",
      action: (given) => sessionStorage.setItem(`grounds ${this.name}`, JSON.stringify(given)),
    });
    dispatchEvent(new Event("grounds"));
    return this.statedGrounds;
  }
}
